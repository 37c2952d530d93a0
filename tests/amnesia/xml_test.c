#include "../scene/checks.h"
#include "formats/xml.h"

static void reads_the_games_dialect(void **state) {
    (void)state;
    static const char text[] = "\xEF\xBB\xBF`<?xml version='1.0'?>\n<!-- a -- b -->\n"
                               "<A x='salt & <pepper> &amp; &#65;'y='\xE5 \xC3\xA5'/>\n<B>1 2</B>";
    ln_xml_document document;
    assert_true(ln_xml_parse(&document, text, sizeof text));
    const ln_xml_element *a = ln_xml_child(document.top, "A"), *b = ln_xml_next(a, NULL);
    assert_string_equal(ln_xml_string(a, "x"), "salt & <pepper> & A");
    assert_string_equal(ln_xml_string(a, "y"), "\xC3\xA5 \xC3\xA5");
    assert_string_equal(b->text, "1 2");
    assert_int_equal(b->line, 4);
    ln_xml_free(&document);
}

static void repair_loses_nothing(void **state) {
    (void)state;
    static const char text[] = "<A file='R&D.dds' test='a < b' last='1'/><B>x &amp; y</B>"
                               "<C><![CDATA[it's <!-- & --> \xE5]]></C><D x='<'/>";
    ln_xml_document document;
    assert_true(ln_xml_parse(&document, text, strlen(text)));
    const ln_xml_element *a = ln_xml_child(document.top, "A");
    assert_string_equal(ln_xml_string(a, "file"), "R&D.dds");
    assert_string_equal(ln_xml_string(a, "test"), "a < b");
    assert_string_equal(ln_xml_string(a, "last"), "1");
    assert_string_equal(ln_xml_text(ln_xml_next(a, "B")), "x & y");
    assert_string_equal(ln_xml_text(ln_xml_next(a, "C")), "it's <!-- & --> \xC3\xA5");
    assert_string_equal(ln_xml_string(ln_xml_next(a, "D"), "x"), "<");
    ln_xml_free(&document);
}

static void assert_refused(const char *text, const char *words) {
    ln_xml_document document;
    assert_false(ln_xml_parse(&document, text, strlen(text)));
    assert_mentions(document.error, words);
}

static void names_the_line_and_the_cause(void **state) {
    (void)state;
    assert_refused("", "empty");
    assert_refused("<A>\n<B>\n<C x='", "line 3: the file is cut off inside <B>");
    assert_refused("<A/>\n<!-- never closed\n<B/>", "line 3: the file is cut off");
    assert_refused("<A/><B/>\n<C", "line 2: the file is cut off");
    assert_refused("<A>\n</B>", "line 2: mismatched tag");
    assert_refused("<!DOCTYPE A [<!ENTITY e 'ee'>]><A>&e;</A>", "entity");
    char deep[3 * (LN_XML_MAX_DEPTH + 1) + 1] = {0};
    for (size_t i = 0; i + 1 < sizeof deep; i++)
        deep[i] = "<A>"[i % 3];
    assert_refused(deep, "nested");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(reads_the_games_dialect),
                                       cmocka_unit_test(repair_loses_nothing),
                                       cmocka_unit_test(names_the_line_and_the_cause)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
