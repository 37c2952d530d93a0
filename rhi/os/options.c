#include <os/options.h>

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_OPTIONS = 128,
    HELP_COLUMN = 25,
    /* getopt_long's codes. A letter is its own code. */
    CODE_OPERAND = 1,
    CODE_HELP = 256,
    CODE_VERSION,
    CODE_FIRST_OPTION,
};

bool rhi_read_numbers(const rhi_option *option, const char *text, char separator, double *numbers,
                      size_t count) {
    for (size_t i = 0; i < count; i++) {
        char *end;
        /* strtod would take the "0x" of a size as hexadecimal. */
        numbers[i] = separator == 'x' ? (double)strtoll(text, &end, 10) : strtod(text, &end);
        if (end == text || *end != (i + 1 < count ? separator : '\0') ||
            !(numbers[i] >= option->least && numbers[i] <= option->most))
            return false;
        text = end + 1;
    }
    return true;
}

bool rhi_read_switch(const rhi_option *option, const char *text, void *field, void *target) {
    (void)option, (void)text, (void)target;
    *(bool *)field = true;
    return true;
}

bool rhi_read_text(const rhi_option *option, const char *text, void *field, void *target) {
    (void)option, (void)target;
    *(const char **)field = text;
    return true;
}

bool rhi_read_whole(const rhi_option *option, const char *text, void *field, void *target) {
    (void)target;
    double number;
    if (!rhi_read_numbers(option, text, '\0', &number, 1) || number != (uint32_t)number)
        return false;
    *(uint32_t *)field = (uint32_t)number;
    return true;
}

bool rhi_read_real(const rhi_option *option, const char *text, void *field, void *target) {
    (void)target;
    double number;
    if (!rhi_read_numbers(option, text, '\0', &number, 1))
        return false;
    *(float *)field = (float)number;
    return true;
}

bool rhi_read_choice(const rhi_option *option, const char *text, void *field, void *target) {
    (void)target;
    int number = (int)option->least;
    for (const char *choice = option->value; *choice; number++) {
        size_t length = strcspn(choice, "|");
        if (strlen(text) == length && strncmp(text, choice, length) == 0) {
            memcpy(field, &number, sizeof number);
            return true;
        }
        choice += length + (choice[length] == '|');
    }
    return false;
}

/* Gives false. */
#define REFUSE(parser, ...) \
    (snprintf((parser)->problem, sizeof(parser)->problem, __VA_ARGS__), false)

static bool refuse_unknown(rhi_option_parser *parser, const char *source, const char *name) {
    return REFUSE(parser, "%s%s is not an option; see %s --help", source, name,
                  parser->line->program);
}

static bool applies(const rhi_option_parser *parser, const rhi_option *option) {
    return !option->commands || option->commands & parser->command;
}

/* By its name, or else by its letter. Of two with one name, the one that the command takes. */
static const rhi_option *find(const rhi_option_parser *parser, const char *name, int letter) {
    const rhi_option *found = NULL;
    for (size_t i = 0; i < parser->line->option_count; i++) {
        const rhi_option *option = &parser->line->options[i];
        bool matches =
            name ? option->name && strcmp(option->name, name) == 0 : option->letter == letter;
        if (matches && (!found || applies(parser, option)))
            found = option;
    }
    return found;
}

static bool set(rhi_option_parser *parser, const rhi_option *option, const char *source,
                const char *text) {
    const char letter[] = {option->letter, '\0'}, *name = option->name ? option->name : letter;
    const char *program = parser->line->program;
    if (!applies(parser, option))
        return REFUSE(parser, "%s%s is not an option of `%s %s`; see %s --help", source, name,
                      program, parser->command_name, program);
    const char *kind = option->read == rhi_read_whole ? "a whole number" : option->value;
    if (!option->value != !text)
        return REFUSE(parser, "%s%s takes %s", source, name, kind ? kind : "no value");
    if (option->read(option, text, (char *)parser->target + option->field, parser->target))
        return true;
    if (option->most > 0 && option->most <= UINT32_MAX && option->help)
        return REFUSE(parser, "%s%s takes %s from %g to %.10g (%s), not \"%s\"", source, name, kind,
                      option->least, option->most, option->help, text);
    return REFUSE(parser, "%s%s takes %s, not \"%s\"", source, name, kind, text);
}

const rhi_option *rhi_options_set(rhi_option_parser *parser, const char *source, const char *name,
                                  const char *value) {
    const rhi_option *option = find(parser, name, 0);
    bool is_set =
        option ? set(parser, option, source, value) : refuse_unknown(parser, source, name);
    return is_set ? option : NULL;
}

/* The table as getopt_long wants it, and the place in the arguments. */
typedef struct scanner {
    int count;
    char **arguments;
    const char *word; /* that gave the last code */
    int name_index;   /* in `names`, of the last code; -1 for a letter or an operand */
    char letters[2 * MAX_OPTIONS + sizeof "-:h"];
    struct option names[MAX_OPTIONS + 3];
} scanner;

static void start_scanning(scanner *scan, const rhi_option_parser *parser, int count,
                           char **arguments) {
    /* The dash has operands returned in order, and the colon tells a missing value apart. */
    *scan = (scanner){.count = count,
                      .arguments = arguments,
                      .letters = "-:h",
                      .names = {{"help", no_argument, NULL, CODE_HELP},
                                {"version", no_argument, NULL, CODE_VERSION}}};
    char *letter = scan->letters + strlen(scan->letters);
    struct option *name = scan->names + 2;
    for (int i = 0; i < (int)parser->line->option_count && i < MAX_OPTIONS; i++) {
        const rhi_option *option = &parser->line->options[i];
        if (option->letter)
            *letter++ = option->letter;
        if (option->letter && option->value)
            *letter++ = ':';
        if (option->name && find(parser, option->name, 0) == option)
            *name++ = (struct option){option->name, option->value ? required_argument : no_argument,
                                      NULL, CODE_FIRST_OPTION + i};
    }
    opterr = 0;
    optind = 0; /* starts afresh */
}

/* -1 at the end of the options. What follows a "--" then starts at optind. */
static int next_code(scanner *scan) {
    int place = optind ? optind : 1;
    scan->word = place < scan->count ? scan->arguments[place] : "";
    scan->name_index = -1;
    return getopt_long(scan->count, scan->arguments, scan->letters, scan->names, &scan->name_index);
}

static bool is_abbreviated(const scanner *scan) {
    return scan->name_index >= 0 &&
           strcspn(scan->word + 2, "=") != strlen(scan->names[scan->name_index].name);
}

static bool take_operand(rhi_option_parser *parser, const char *text) {
    const rhi_command_line *line = parser->line;
    return (line->take_operand && line->take_operand(parser->target, text)) ||
           REFUSE(parser, "\"%s\" is one argument too many; see %s --help", text, line->program);
}

static bool take_code(rhi_option_parser *parser, const scanner *scan, int code) {
    const rhi_command_line *line = parser->line;
    if (code == '?' || (!line->allows_abbreviations && is_abbreviated(scan)))
        return refuse_unknown(parser, "", scan->word);
    switch (code) {
    case ':': return REFUSE(parser, "%s needs a value; see %s --help", scan->word, line->program);
    case CODE_OPERAND: return take_operand(parser, optarg);
    case 'h':
    case CODE_HELP: parser->wants_help = true; return true;
    case CODE_VERSION: parser->wants_version = true; return true;
    default: break;
    }
    const rhi_option *option = code >= CODE_FIRST_OPTION ? &line->options[code - CODE_FIRST_OPTION]
                                                         : find(parser, NULL, code);
    return set(parser, option, option->name ? "--" : "-", option->value ? optarg : NULL);
}

bool rhi_options_parse(rhi_option_parser *parser, int count, char **arguments) {
    if (parser->line->option_count > MAX_OPTIONS)
        return REFUSE(parser, "a program may have at most %d options", MAX_OPTIONS);
    scanner scan;
    start_scanning(&scan, parser, count, arguments);
    for (int code; (code = next_code(&scan)) != -1;) {
        if (!take_code(parser, &scan, code))
            return false;
        if ((parser->wants_help || parser->wants_version) && !parser->line->reads_past_help)
            return true;
    }
    for (int i = optind ? optind : 1; i < count; i++)
        if (!take_operand(parser, arguments[i]))
            return false;
    return true;
}

const char *rhi_options_first_operand(rhi_option_parser *parser, int count, char **arguments) {
    scanner scan;
    start_scanning(&scan, parser, count, arguments);
    for (int code; (code = next_code(&scan)) != -1;)
        if (code == CODE_OPERAND)
            return optarg;
    return optind && optind < count ? arguments[optind] : NULL;
}

static void print_option(const rhi_option *option) {
    int used = option->name ? printf("  --%s", option->name) : printf("  -%c", option->letter);
    if (option->value)
        used += printf(" %s", option->value);
    if (used >= HELP_COLUMN) {
        putchar('\n');
        used = 0;
    }
    for (const char *line = option->help; *line; used = 0) {
        int length = (int)strcspn(line, "\n");
        printf("%*s%.*s", HELP_COLUMN - used, "", length, line);
        line += length + (line[length] == '\n');
        if (!*line && option->name && option->letter)
            printf("; also -%c", option->letter);
        putchar('\n');
    }
}

bool rhi_options_answer(const rhi_option_parser *parser) {
    const rhi_command_line *line = parser->line;
    if (parser->wants_help) {
        printf("%s\n", line->usage);
        for (size_t i = 0; i < line->option_count; i++)
            if (line->options[i].help)
                print_option(&line->options[i]);
        print_option(&(rhi_option){"help", .help = "this text", .letter = 'h'});
        print_option(&(rhi_option){"version", .help = "Lantern's version"});
        if (line->epilogue)
            printf("\n%s", line->epilogue);
    } else if (parser->wants_version) {
        printf("%s " LANTERN_VERSION "\n", line->program);
    }
    return parser->wants_help || parser->wants_version;
}
