#include "analysis/regex.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum { LONGEST_PATTERN = 500, MOST_STEPS = 1000000, DEEPEST = 1500 };

/* A group's branches are nodes too, each followed by its items. */
typedef struct Node {
    enum { NODE_SET, NODE_BEGIN, NODE_END, NODE_GROUP } kind;
    struct Node *next;
    struct Node *branch; /* a group's first; a branch's next */
    bool captures;
    bool lazy;
    int least;
    int most;
    bool set[UCHAR_MAX + 1];
} Node;

typedef struct Parser {
    const char *at;
    Node *spare;
    bool captured;
} Parser;

static bool take(Parser *parser, const char *text)
{
    const bool there = strncmp(parser->at, text, strlen(text)) == 0;
    parser->at += there ? strlen(text) : 0;
    return there;
}

static bool take_class(Parser *parser, bool *set)
{
    static const struct {
        const char *name, *opposite, *ranges;
    } classes[] = {{"\\d", "\\D", "09"},
                   {"\\w", "\\W", "09AZaz__\x80\xff"},
                   {"\\s", "\\S", "  \t\r"},
                   {"[:digit:]", "[:^digit:]", "09"},
                   {"[:alpha:]", "[:^alpha:]", "AZaz"},
                   {"[:alnum:]", "[:^alnum:]", "09AZaz"}};
    for (size_t i = 0; i < VX_COUNT(classes); i++) {
        const bool opposite = take(parser, classes[i].opposite);
        if (!opposite && !take(parser, classes[i].name))
            continue;
        for (int byte = 0; byte <= UCHAR_MAX; byte++) {
            bool inside = false;
            for (const uint8_t *range = (const uint8_t *)classes[i].ranges; *range; range += 2)
                inside |= byte >= range[0] && byte <= range[1];
            set[byte] |= inside != opposite;
        }
        return true;
    }
    return false;
}

/* 0 at the end, and for an escape that has a meaning of its own elsewhere. */
static int take_byte(Parser *parser)
{
    const bool escaped = take(parser, "\\");
    const int byte = (uint8_t)*parser->at;
    const bool word = (byte >= '0' && byte <= '9') || ((byte | 32) >= 'a' && (byte | 32) <= 'z');
    if (!byte || (escaped && word) || (!escaped && strncmp(parser->at, "[:", 2) == 0))
        return 0;
    parser->at++;
    return byte;
}

static bool parse_set(Parser *parser, bool *set)
{
    const bool opposite = take(parser, "^");
    do {
        if (take_class(parser, set))
            continue;
        const int low = take_byte(parser);
        const bool range = strncmp(parser->at, "-]", 2) != 0 && take(parser, "-");
        const int high = range ? take_byte(parser) : low;
        if (!low || high < low)
            return false;
        memset(set + low, true, (size_t)high + 1 - (size_t)low);
    } while (!take(parser, "]"));
    for (int byte = 0; byte <= UCHAR_MAX; byte++)
        set[byte] ^= opposite;
    return true;
}

static int take_count(Parser *parser, int absent)
{
    char *end;
    const unsigned long count = strtoul(parser->at, &end, 10);
    const bool there = end > parser->at;
    parser->at = end;
    return there ? (int)VX_MIN(count, INT_MAX) : absent;
}

static bool parse_repeat(Parser *parser, Node *node)
{
    const char sign = *parser->at;
    node->least = sign != '*' && sign != '?';
    node->most = sign == '*' || sign == '+' ? INT_MAX : 1;
    if (!sign || !strchr("*+?{", sign))
        return true;
    parser->at++;
    if (sign == '{') {
        node->least = take_count(parser, 0);
        node->most = take(parser, ",") ? take_count(parser, INT_MAX) : node->least;
        if (!take(parser, "}") || node->most < node->least)
            return false;
    }
    node->lazy = take(parser, "?");
    return true;
}

static bool parse_branches(Parser *parser, Node *group);

static bool parse_item(Parser *parser, Node *node)
{
    if (take(parser, "(")) {
        node->captures = !take(parser, "?:") && !parser->captured;
        parser->captured |= node->captures;
        return parse_branches(parser, node) && take(parser, ")");
    }
    if (*parser->at == '^' || *parser->at == '$') {
        node->kind = *parser->at++ == '^' ? NODE_BEGIN : NODE_END;
        return true;
    }
    if (take(parser, "["))
        return parse_set(parser, node->set);
    if (take(parser, ".")) {
        memset(node->set, true, sizeof node->set);
        return true;
    }
    if (take_class(parser, node->set))
        return true;
    const int byte = strchr("*+?{", *parser->at) ? 0 : take_byte(parser);
    node->set[byte] = true;
    return byte != 0;
}

static bool parse_branches(Parser *parser, Node *group)
{
    group->kind = NODE_GROUP;
    Node *branch = group;
    do {
        Node *last = branch = branch->branch = parser->spare++;
        while (*parser->at && !strchr("|)", *parser->at)) {
            last = last->next = parser->spare++;
            if (!parse_item(parser, last) || !parse_repeat(parser, last))
                return false;
        }
    } while (take(parser, "|"));
    return true;
}

typedef struct Search {
    const char *text;
    Capture found;
    int steps;
    int depth;
} Search;

/* A group that has been entered, for the time after its branch. */
typedef struct Open {
    const Node *group;
    int count;
    const char *start;
    const struct Open *outer;
} Open;

static bool match(Search *search, const Node *node, int count, const char *at, const Open *open);

static bool leave_group(Search *search, const char *at, const Open *open)
{
    const Node *group = open->group;
    const Capture before = search->found;
    if (group->captures)
        search->found = (Capture){open->start, at};
    if (at == open->start ? match(search, group->next, 0, at, open->outer)
                          : match(search, group, open->count + 1, at, open->outer))
        return true;
    search->found = before;
    return false;
}

static bool match_again(Search *search, const Node *node, int count, const char *at,
                        const Open *open)
{
    if (node->kind == NODE_SET) {
        /* A set that takes any part of a UTF-8 character takes it whole. */
        const char *next = at + 1;
        while (*at && node->set[0x80] && node->set[0xBF] && (*next & 0xC0) == 0x80)
            next++;
        return *at && node->set[(uint8_t)*at] && match(search, node, count + 1, next, open);
    }
    if (node->kind != NODE_GROUP)
        return (node->kind == NODE_BEGIN ? at == search->text : !*at) &&
               match(search, node->next, 0, at, open);
    for (const Node *branch = node->branch; branch; branch = branch->branch) {
        if (match(search, branch->next, 0, at, &(Open){node, count, at, open}))
            return true;
    }
    return false;
}

/* Whether all the rest matches, after `count` repeats of `node`. */
static bool match(Search *search, const Node *node, int count, const char *at, const Open *open)
{
    search->steps = search->depth < DEEPEST ? search->steps + 1 : MOST_STEPS;
    if (search->steps >= MOST_STEPS)
        return false;
    if (!node)
        return !open || leave_group(search, at, open);
    search->depth++;
    const bool enough = count >= node->least;
    const bool matched = (enough && node->lazy && match(search, node->next, 0, at, open)) ||
                         (count < node->most && match_again(search, node, count, at, open)) ||
                         (enough && !node->lazy && match(search, node->next, 0, at, open));
    search->depth--;
    return matched;
}

VmafxStatus vx_regex_search(const char *pattern, const char *text, Capture *found,
                            VmafxError *error)
{
    if (strlen(pattern) > LONGEST_PATTERN)
        return vx_fail(error, VMAFX_ERROR_USAGE, "the regular expression is too long");
    Node *nodes = vx_alloc((2 * strlen(pattern) + 2) * sizeof *nodes);
    if (!nodes)
        return vx_out_of_memory(error);
    Parser parser = {.at = pattern, .spare = nodes + 1};
    const bool valid = parse_branches(&parser, nodes) && !*parser.at;
    nodes->least = nodes->most = 1;
    nodes->captures = !parser.captured;
    Search search = {.text = text};
    for (const char *at = text; valid && !match(&search, nodes, 0, at, NULL) && *at;)
        at++;
    vx_free(nodes);
    *found = search.found;
    if (!valid)
        return vx_fail(error, VMAFX_ERROR_USAGE,
                       "the regular expression \"%s\" cannot be read at character %d", pattern,
                       (int)(parser.at - pattern) + 1);
    if (search.steps >= MOST_STEPS)
        return vx_fail(error, VMAFX_ERROR_USAGE,
                       "the regular expression \"%s\" takes too long: simplify it", pattern);
    return VMAFX_OK;
}
