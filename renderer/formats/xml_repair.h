#ifndef LN_FORMATS_XML_REPAIR_H
#define LN_FORMATS_XML_REPAIR_H

#include <stddef.h>

// Rewrites the lenient dialect of xml.h as well-formed UTF-8 element content, with the same line
// numbers, and returns its size. With NULL for `repaired` it only measures.
// libxml2's recovery cannot replace this: it reads "R&D.dds" as "R", drops the attributes after a
// bare <, and drops every root but the first.
size_t ln_xml_repair(const char *text, size_t size, char *repaired);

#endif
