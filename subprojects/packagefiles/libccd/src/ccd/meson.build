# Doubles, as in Debian's build.
configure_file(output: 'config.h', configuration: {'CCD_DOUBLE': true})
