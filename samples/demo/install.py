"""Copies the generated level into the installation: install.py LEVEL DESTINATION."""

import os
import shutil
import sys

destination = sys.argv[2]
if os.path.isabs(destination):
    destination = os.environ.get("DESTDIR", "") + destination
shutil.copytree(
    sys.argv[1],
    os.path.join(os.environ["MESON_INSTALL_DESTDIR_PREFIX"], destination),
    dirs_exist_ok=True,
)
