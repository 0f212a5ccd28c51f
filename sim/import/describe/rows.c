/* The rows of the tables. Their columns vary by release, so the header decides. */
#include "engine/dates.h"
#include "engine/text.h"
#include "import/describe/describe.h"
#include "scenario/scenario_limits.h"

#include <string.h>

enum { MOST_CELLS = 16, LIMIT_ROWS = 500000, LIMIT_WARNINGS = 2000, LONGEST_DATE = 40 };
typedef enum Column {
    GROUP,
    TOPIC,
    PARTITION,
    END,
    LAG,
    MEMBER,
    HOST,
    CLIENT,
    INSTANCE,
    HELD,
    EPOCH,
    COMMITTED,
    COLUMN_COUNT
} Column;

typedef struct Header {
    int place[COLUMN_COUNT]; /* UNKNOWN if absent */
    const char *separators;  /* NULL while no table is open */
    bool lists_members;
} Header;

static int split(char *line, const char *separators, char **cells)
{
    int count = 0;
    char *rest = NULL;
    for (char *cell = strtok_r(line, separators, &rest); cell != NULL && count < MOST_CELLS;
         cell = strtok_r(NULL, separators, &rest))
        cells[count++] = cell;
    return count;
}

static Header read_header(char *line)
{
    static const char *const NAMES[] = {
        "GROUP", "TOPIC",     "PARTITION",         "LOG-END-OFFSET", "LAG",           "CONSUMER-ID",
        "HOST",  "CLIENT-ID", "GROUP-INSTANCE-ID", "#PARTITIONS",    "CURRENT-EPOCH", "CURRENT-OFFSET"};
    Header header = {.separators = strpbrk(line, ",;") != NULL ? " \t|,;\"" : " \t|"};
    /* The oldest releases write names with spaces, between commas. */
    for (const char *const *name = (const char *const[]){"CURRENT OFFSET", "LOG END OFFSET", NULL};
         *name != NULL; name++)
        for (char *c = strstr(line, *name), *end = c != NULL ? c + strlen(*name) : NULL; c != end; c++)
            *c = (char)(*c == ' ' ? '-' : *c);
    char *cells[MOST_CELLS];
    const int count = split(line, header.separators, cells);
    for (Column column = 0; column < COLUMN_COUNT; column++) {
        header.place[column] = UNKNOWN;
        for (int i = 0; i < count; i++)
            if (strcmp(cells[i], NAMES[column]) == 0 || (column == MEMBER && strcmp(cells[i], "OWNER") == 0))
                header.place[column] = i;
    }
    header.lists_members = header.place[MEMBER] != UNKNOWN && header.place[HELD] != UNKNOWN;
    if (!header.lists_members && (header.place[TOPIC] == UNKNOWN || header.place[PARTITION] == UNKNOWN ||
                                  header.place[END] == UNKNOWN))
        header.separators = NULL;
    return header;
}

static const char *cell_at(const Header *header, Column column, char *const *cells, int count)
{
    const int place = header->place[column];
    const char *cell = place != UNKNOWN && place < count ? cells[place] : NULL;
    return cell == NULL || strcmp(cell, "-") == 0 ||
                   (column > TOPIC && (strcmp(cell, "unknown") == 0 || strcmp(cell, "none") == 0))
               ? NULL
               : cell;
}

static bool read_number(const char *cell, int64_t least, int64_t greatest, int64_t *number)
{
    *number = UNKNOWN;
    return cell == NULL || text_to_integer(cell, least, greatest, number);
}

static bool add_row(GArray *rows, Row row, GError **error)
{
    const Origin origin = origin_at(row.file, row.line);
    if (row.partition >= LIMIT_PARTITIONS)
        return refuse_in(error, &origin, "the partition is past the limit of %d", LIMIT_PARTITIONS);
    if (rows->len == LIMIT_ROWS)
        return refuse_in(error, &origin, "there are more rows than the limit of %d", LIMIT_ROWS);
    g_array_append_val(rows, row);
    return true;
}

/* Kafka prints a dash for the lag where the group has committed nothing. */
static void fill_in_lag(const Header *header, char *const *cells, int count, Row *row)
{
    int64_t committed = UNKNOWN;
    if (row->end == UNKNOWN || cell_at(header, LAG, cells, count) != NULL ||
        (header->place[COMMITTED] == UNKNOWN && header->place[LAG] == UNKNOWN) ||
        !read_number(cell_at(header, COMMITTED, cells, count), UNKNOWN, INT64_MAX, &committed))
        return;
    row->is_uncommitted = committed == UNKNOWN;
    row->lag = row->end - MAX(committed, 0);
}

static bool read_row(const Header *header, char *line, Row row, GArray *rows, GError **error)
{
    char *cells[MOST_CELLS];
    const int count = split(line, header->separators, cells);
    const Origin origin = origin_at(row.file, row.line);
    int numbers = 0;
    for (int i = 0; i < count; i++)
        numbers += text_consists_of(cells[i], G_CSET_DIGITS ",.") || strcmp(cells[i], "-") == 0 ||
                   strcmp(cells[i], "unknown") == 0;
    const char *topic = cell_at(header, TOPIC, cells, count);
    const bool is_cut_off = topic != NULL && rows->len > 0 &&
                            g_strcmp0(topic, g_array_index(rows, Row, rows->len - 1).topic) == 0;
    if (numbers < 3 && !is_cut_off) /* a prompt, a warning, or another table */
        return true;
    int64_t partition = 0;
    if (numbers < 3 || count <= header->place[END] ||
        !read_number(cell_at(header, PARTITION, cells, count), 0, INT32_MAX, &partition) ||
        !read_number(cell_at(header, END, cells, count), 0, INT64_MAX, &row.end) ||
        !read_number(cell_at(header, LAG, cells, count), -INT64_MAX, INT64_MAX, &row.lag))
        return refuse_in(error, &origin,
                         "the row does not fit the header: PARTITION, LOG-END-OFFSET and LAG must be whole "
                         "numbers or dashes");
    fill_in_lag(header, cells, count, &row);
    row.partition = (int)partition;
    row.group = cell_at(header, GROUP, cells, count);
    row.topic = partition != UNKNOWN ? cell_at(header, TOPIC, cells, count) : NULL;
    row.member = cell_at(header, MEMBER, cells, count);
    row.host = cell_at(header, HOST, cells, count);
    row.client = cell_at(header, CLIENT, cells, count);
    /* A client id may hold spaces. The member's own number ends it, before the host. */
    for (int i = header->place[MEMBER] + 2; row.member != NULL && i < count; i++) {
        if (cells[i][0] == '/') {
            row.member = cells[i - 1];
            row.host = cells[i];
            row.client = cells[count - 1];
        }
    }
    return add_row(rows, row, error);
}

typedef struct MemberPatterns {
    GRegex *row;
    GRegex *assignment;
} MemberPatterns;

static const char *kept_group(Import *import, const GMatchInfo *match, const char *group)
{
    g_autofree char *text = g_match_info_fetch_named(match, group);
    return text != NULL && text[0] != '\0' ? import_keep(import, text) : NULL;
}

/* --verbose writes "orders(0,1), refunds(0)", and from 4.0 "orders:0,1;refunds:0". */
static bool read_assignment(Import *import, const GRegex *pattern, const char *text, Row row, GArray *rows,
                            GError **error)
{
    g_autoptr(GMatchInfo) match = NULL;
    row.partitions_held = 0;
    for (g_regex_match(pattern, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *list = g_match_info_fetch_named(match, "partitions");
        row.topic = kept_group(import, match, "topic");
        for (char *number = list; *number != '\0'; number += *number == ',') {
            const guint64 partition = g_ascii_strtoull(number, &number, 10);
            row.partition = (int)MIN(partition, INT32_MAX);
            if (!add_row(rows, row, error))
                return false;
        }
    }
    return true;
}

/* The static id and the client id may be blank, so a row is read outwards from its host. */
static bool read_member(Import *import, const MemberPatterns *patterns, const Header *header,
                        const char *line, Row row, GArray *rows, GError **error)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(patterns->row, line, 0, &match))
        return true;
    g_autofree char *names = g_match_info_fetch_named(match, "names");
    g_autofree char *held = g_match_info_fetch_named(match, "held");
    g_autofree char *rest = g_match_info_fetch_named(match, "rest");
    char *cells[MOST_CELLS];
    int count = split(names, " \t", cells);
    count -= count > 1 && strcmp(cells[count - 1], "-") == 0;
    if (count == 0)
        return true;
    row.lists_members = true;
    row.partition = UNKNOWN;
    row.end = row.lag = UNKNOWN;
    row.group = import_keep(import, cell_at(header, GROUP, cells, count));
    row.member = import_keep(import, cells[count - 1]);
    row.host = kept_group(import, match, "host");
    row.client = kept_group(import, match, "client");
    row.partitions_held = (int)g_ascii_strtoll(held, NULL, 10);
    row.is_static = header->place[INSTANCE] != UNKNOWN && count > header->place[INSTANCE];
    /* A classic member of a group under the consumer protocol has an epoch too, and UPGRADED is false. */
    row.has_epoch = header->place[EPOCH] != UNKNOWN && rest != NULL && g_ascii_isdigit(rest[0]) &&
                    !g_str_has_suffix(rest, " false");
    return add_row(rows, row, error) &&
           read_assignment(import, patterns->assignment, rest != NULL ? rest : "", row, rows, error);
}

/* A topic's or a group's name may hold the word too, as in KSTREAM-REPARTITION-0000000003. */
static bool has_word(const char *line, const char *word)
{
    for (const char *at = strstr(line, word); at != NULL; at = strstr(at + 1, word))
        if ((at == line || strchr(TEXT_NAME, at[-1]) == NULL) && strspn(at, TEXT_NAME) == strlen(word))
            return true;
    return false;
}

/* Kafka's warning, or the state that --state prints in a table of its own. */
static bool tells_of_rebalance(const Header *header, const char *line)
{
    return strstr(line, "' is rebalancing") != NULL ||
           (header->separators == NULL &&
            (has_word(line, "PreparingRebalance") || has_word(line, "CompletingRebalance") ||
             has_word(line, "Reconciling") || has_word(line, "Assigning")));
}

typedef struct Warning {
    guint next_row;
    const char *line;
} Warning;

static bool names_group(const char *line, const char *group)
{
    const char *quote = strchr(line, '\'');
    const char *name = quote != NULL ? quote + 1 : line;
    return g_str_has_prefix(name, group) && strchr("' \t", name[strlen(group)]) != NULL;
}

/* A warning is about its group's next table, or about the last one if none follows. */
static void mark_rebalance(GArray *rows, guint file_start, const Warning *warning)
{
    Row *found = NULL;
    for (guint i = file_start; i < rows->len && (found == NULL || found->table < warning->next_row); i++) {
        Row *row = &g_array_index(rows, Row, i);
        if (i == row->table && (row->group == NULL || names_group(warning->line, row->group)))
            found = row;
    }
    for (Row *row = found;
         row != NULL && row < &g_array_index(rows, Row, rows->len) && row->table == found->table; row++)
        row->is_rebalancing = true;
}

bool describe_read_rows(Import *import, const InputFile *file, GArray *rows, GError **error)
{
    g_autoptr(GRegex) member_row =
        g_regex_new("^(?<names>(?:\\S++\\s++){1,8}?)(?<host>[\\w.-]*+/[0-9a-f.:%\\[\\]]++)\\s++"
                    "(?<client>\\S++(?: \\S++){0,8}?)??\\s*+(?<held>\\d{1,7})(?:\\s++(?<rest>.*))?$",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) assignment =
        g_regex_new("(?<![\\w.-])(?<topic>[\\w.-]++)[(:](?<partitions>\\d[\\d,]*+)", G_REGEX_RAW, 0, NULL);
    const guint before = rows->len;
    g_autoptr(GArray) warnings = g_array_new(FALSE, FALSE, sizeof(Warning));
    Header header = {0};
    Row row = {.file = file};
    for (Lines lines = {.rest = file->text}; lines_next(&lines);) {
        char *line = g_strstrip(lines.line);
        row.line = lines.number;
        /* Whoever takes snapshots often runs `date` or `date -Is` before each. */
        if (strlen(line) <= LONGEST_DATE && strchr(line, ':') != NULL)
            date_parse_time(line, DATE_ISO_8601 | DATE_UNIX_COMMAND, &row.time);
        if (tells_of_rebalance(&header, line)) {
            if (warnings->len == LIMIT_WARNINGS)
                return refuse(error, "%s: it tells of more rebalances than the limit of %d", file->name,
                              LIMIT_WARNINGS);
            g_array_append_vals(warnings, &(Warning){rows->len, import_keep(import, line)}, 1);
        } else if (has_word(line, "PARTITION") || has_word(line, "PARTITIONS") ||
                   has_word(line, "COORDINATOR")) {
            header = read_header(line);
            row.table = rows->len;
        } else if (header.lists_members
                       ? !read_member(import, &(MemberPatterns){member_row, assignment}, &header, line, row,
                                      rows, error)
                       : header.separators != NULL && !read_row(&header, line, row, rows, error)) {
            return false;
        }
    }
    for (guint i = 0; i < warnings->len; i++)
        mark_rebalance(rows, before, &g_array_index(warnings, Warning, i));
    return rows->len > before || refuse(error,
                                        "%s: found no rows under a header with TOPIC, PARTITION and "
                                        "LOG-END-OFFSET, nor under one of --members",
                                        file->name);
}
