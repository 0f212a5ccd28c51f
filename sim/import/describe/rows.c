#include "import/describe/rows.h"

#include "engine/failure.h"
#include "engine/text.h"
#include "import/core/origin.h"
#include "import/core/state.h"
#include "scenario/scenario_limits.h"

#include <string.h>

enum { MOST_CELLS = 16, FEWEST_NUMBERS = 3, LIMIT_ROWS = 500000, LIMIT_WARNINGS = 2000 };
typedef enum DescribeColumn {
    COLUMN_GROUP,
    COLUMN_TOPIC,
    COLUMN_PARTITION,
    COLUMN_END,
    COLUMN_LAG,
    COLUMN_MEMBER,
    COLUMN_HOST,
    COLUMN_CLIENT,
    COLUMN_INSTANCE,
    COLUMN_HELD,
    COLUMN_EPOCH,
    COLUMN_COMMITTED,
    COLUMN_COUNT
} DescribeColumn;

typedef struct TableHeader {
    int place[COLUMN_COUNT]; /* NOT_SHOWN if absent */
    const char *separators;  /* NULL while no table is open */
    bool lists_members;
} TableHeader;

static int split_cells(char *line, const char *separators, char **cells)
{
    int count = 0;
    char *rest = NULL;
    for (char *cell = strtok_r(line, separators, &rest); cell != NULL && count < MOST_CELLS;
         cell = strtok_r(NULL, separators, &rest))
        cells[count++] = cell;
    return count;
}

static TableHeader read_header(char *line)
{
    static const char *const NAMES[] = {
        "GROUP", "TOPIC",     "PARTITION",         "LOG-END-OFFSET", "LAG",           "CONSUMER-ID",
        "HOST",  "CLIENT-ID", "GROUP-INSTANCE-ID", "#PARTITIONS",    "CURRENT-EPOCH", "CURRENT-OFFSET"};
    TableHeader header = {.separators = strpbrk(line, ",;") != NULL ? " \t|,;\"" : " \t|"};
    /* The oldest releases write names with spaces, between commas. */
    for (const char *const *name = (const char *const[]){"CURRENT OFFSET", "LOG END OFFSET", NULL};
         *name != NULL; name++)
        for (char *c = strstr(line, *name), *end = c != NULL ? c + strlen(*name) : NULL; c != end; c++)
            *c = (char)(*c == ' ' ? '-' : *c);
    char *cells[MOST_CELLS];
    const int count = split_cells(line, header.separators, cells);
    for (DescribeColumn column = 0; column < COLUMN_COUNT; column++) {
        header.place[column] = NOT_SHOWN;
        for (int i = 0; i < count; i++)
            if (strcmp(cells[i], NAMES[column]) == 0 ||
                (column == COLUMN_MEMBER && strcmp(cells[i], "OWNER") == 0))
                header.place[column] = i;
    }
    header.lists_members = header.place[COLUMN_MEMBER] != NOT_SHOWN && header.place[COLUMN_HELD] != NOT_SHOWN;
    if (!header.lists_members &&
        (header.place[COLUMN_TOPIC] == NOT_SHOWN || header.place[COLUMN_PARTITION] == NOT_SHOWN ||
         header.place[COLUMN_END] == NOT_SHOWN))
        header.separators = NULL;
    return header;
}

static const char *cell_at(const TableHeader *header, DescribeColumn column, char *const *cells, int count)
{
    const int place = header->place[column];
    const char *cell = place != NOT_SHOWN && place < count ? cells[place] : NULL;
    return cell == NULL || strcmp(cell, "-") == 0 ||
                   (column > COLUMN_TOPIC && (strcmp(cell, "unknown") == 0 || strcmp(cell, "none") == 0))
               ? NULL
               : cell;
}

static bool read_number(const char *cell, int64_t least, int64_t greatest, int64_t *number)
{
    *number = NOT_SHOWN;
    return cell == NULL || text_to_integer(cell, least, greatest, number);
}

static bool add_row(GArray *rows, DescribeRow row, GError **error)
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
static void fill_in_lag(const TableHeader *header, char *const *cells, int count, DescribeRow *row)
{
    int64_t committed = NOT_SHOWN;
    if (row->end == NOT_SHOWN || cell_at(header, COLUMN_LAG, cells, count) != NULL ||
        (header->place[COLUMN_COMMITTED] == NOT_SHOWN && header->place[COLUMN_LAG] == NOT_SHOWN) ||
        !read_number(cell_at(header, COLUMN_COMMITTED, cells, count), NOT_SHOWN, INT64_MAX, &committed))
        return;
    row->is_uncommitted = committed == NOT_SHOWN;
    row->lag = row->end - MAX(committed, 0);
}

static bool is_number_cell(const char *cell)
{
    return text_consists_of(cell, G_CSET_DIGITS ",.") || strcmp(cell, "-") == 0 ||
           strcmp(cell, "unknown") == 0;
}

/* Whether a line that does not fit the header is a damaged row, and not a prompt, a warning, another table or
 * somebody's remark. `last` is the table's last row so far, or NULL. */
static bool is_meant_as_row(const TableHeader *header, char *const *cells, int count, int line,
                            const DescribeRow *last)
{
    const int partition = header->place[COLUMN_PARTITION];
    int numbers = 0;
    for (int i = 0; i < count; i++) {
        if (g_str_has_suffix(cells[i], ":"))
            return false;
        numbers += is_number_cell(cells[i]);
    }
    if (last != NULL && last->topic != NULL &&
        g_strcmp0(cell_at(header, COLUMN_TOPIC, cells, count), last->topic) == 0 &&
        g_strcmp0(cell_at(header, COLUMN_GROUP, cells, count), last->group) == 0)
        return numbers >= FEWEST_NUMBERS || partition >= count || is_number_cell(cells[partition]);
    return numbers >= FEWEST_NUMBERS && (last == NULL || last->line + 1 == line ||
                                         (partition + 1 < count && is_number_cell(cells[partition]) &&
                                          is_number_cell(cells[partition + 1])));
}

static bool read_row(const TableHeader *header, char *line, DescribeRow row, GArray *rows, GError **error)
{
    char *cells[MOST_CELLS];
    const int count = split_cells(line, header->separators, cells);
    const Origin origin = origin_at(row.file, row.line);
    int numbers = 0;
    for (int i = 0; i < count; i++)
        numbers += is_number_cell(cells[i]);
    int64_t partition = 0;
    if (numbers < FEWEST_NUMBERS || count <= header->place[COLUMN_END] ||
        !read_number(cell_at(header, COLUMN_PARTITION, cells, count), 0, INT32_MAX, &partition) ||
        !read_number(cell_at(header, COLUMN_END, cells, count), 0, INT64_MAX, &row.end) ||
        !read_number(cell_at(header, COLUMN_LAG, cells, count), -INT64_MAX, INT64_MAX, &row.lag)) {
        const DescribeRow *last =
            rows->len > row.table ? &g_array_index(rows, DescribeRow, rows->len - 1) : NULL;
        return !is_meant_as_row(header, cells, count, row.line, last) ||
               refuse_in(error, &origin,
                         "the row does not fit the header: PARTITION, LOG-END-OFFSET and LAG must be whole "
                         "numbers or dashes");
    }
    fill_in_lag(header, cells, count, &row);
    row.partition = (int)partition;
    row.group = cell_at(header, COLUMN_GROUP, cells, count);
    row.topic = partition != NOT_SHOWN ? cell_at(header, COLUMN_TOPIC, cells, count) : NULL;
    row.member = cell_at(header, COLUMN_MEMBER, cells, count);
    row.host = cell_at(header, COLUMN_HOST, cells, count);
    row.client = cell_at(header, COLUMN_CLIENT, cells, count);
    /* A client id may hold spaces. The member's own number ends it, before the host. */
    for (int i = header->place[COLUMN_MEMBER] + 2; row.member != NULL && i < count; i++) {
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
static bool read_assignment(Import *import, const GRegex *pattern, const char *text, DescribeRow row,
                            GArray *rows, GError **error)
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
static bool read_member(Import *import, const MemberPatterns *patterns, const TableHeader *header,
                        const char *line, DescribeRow row, GArray *rows, GError **error)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(patterns->row, line, 0, &match))
        return true;
    g_autofree char *names = g_match_info_fetch_named(match, "names");
    g_autofree char *held = g_match_info_fetch_named(match, "held");
    g_autofree char *rest = g_match_info_fetch_named(match, "rest");
    char *cells[MOST_CELLS];
    int count = split_cells(names, " \t", cells);
    count -= count > 1 && strcmp(cells[count - 1], "-") == 0;
    if (count == 0)
        return true;
    row.lists_members = true;
    row.partition = NOT_SHOWN;
    row.end = row.lag = NOT_SHOWN;
    row.group = import_keep(import, cell_at(header, COLUMN_GROUP, cells, count));
    row.member = import_keep(import, cells[count - 1]);
    row.host = kept_group(import, match, "host");
    row.client = kept_group(import, match, "client");
    row.partitions_held = (int)g_ascii_strtoll(held, NULL, 10);
    row.is_static = header->place[COLUMN_INSTANCE] != NOT_SHOWN && count > header->place[COLUMN_INSTANCE];
    /* A classic member of a group under the consumer protocol has an epoch too, and UPGRADED is false. */
    row.has_epoch = header->place[COLUMN_EPOCH] != NOT_SHOWN && rest != NULL && g_ascii_isdigit(rest[0]) &&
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

/* Whether the line is Kafka's warning of a rebalance, or the state that --state prints in a table of its
 * own. */
static bool tells_of_rebalance(const TableHeader *header, const char *line)
{
    return strstr(line, "' is rebalancing") != NULL ||
           (header->separators == NULL &&
            (has_word(line, "PreparingRebalance") || has_word(line, "CompletingRebalance") ||
             has_word(line, "Reconciling") || has_word(line, "Assigning")));
}

typedef struct RebalanceWarning {
    guint next_row;
    const char *line;
} RebalanceWarning;

static bool names_group(const char *line, const char *group)
{
    const char *quote = strchr(line, '\'');
    const char *name = quote != NULL ? quote + 1 : line;
    return g_str_has_prefix(name, group) && strchr("' \t", name[strlen(group)]) != NULL;
}

/* A warning is about its group's next table, or about the last one if none follows. */
static void mark_rebalance(GArray *rows, guint file_start, const RebalanceWarning *warning)
{
    DescribeRow *found = NULL;
    for (guint i = file_start; i < rows->len && (found == NULL || found->table < warning->next_row); i++) {
        DescribeRow *row = &g_array_index(rows, DescribeRow, i);
        if (i == row->table && (row->group == NULL || names_group(warning->line, row->group)))
            found = row;
    }
    for (DescribeRow *row = found;
         row != NULL && row < &g_array_index(rows, DescribeRow, rows->len) && row->table == found->table;
         row++)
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
    g_autoptr(GArray) warnings = g_array_new(FALSE, FALSE, sizeof(RebalanceWarning));
    TableHeader header = {0};
    DescribeRow row = {.file = file};
    for (Lines lines = {.rest = file->text}; lines_next(&lines);) {
        char *line = g_strstrip(lines.line);
        row.line = lines.number;
        /* Whoever takes snapshots often runs `date` or `date -Is` before each. */
        if (snapshot_time_read(import, line, &row.time))
            continue;
        if (tells_of_rebalance(&header, line)) {
            if (warnings->len == LIMIT_WARNINGS)
                return refuse(error, "%s: it tells of more rebalances than the limit of %d", file->name,
                              LIMIT_WARNINGS);
            g_array_append_vals(warnings, &(RebalanceWarning){rows->len, import_keep(import, line)}, 1);
        } else if (has_word(line, "PARTITION") || has_word(line, "PARTITIONS") ||
                   has_word(line, "COORDINATOR")) {
            header = read_header(line);
            row.table = rows->len;
        } else if (header.lists_members) {
            if (!read_member(import, &(MemberPatterns){member_row, assignment}, &header, line, row, rows,
                             error))
                return false;
        } else if (header.separators != NULL && !read_row(&header, line, row, rows, error)) {
            return false;
        }
    }
    for (guint i = 0; i < warnings->len; i++)
        mark_rebalance(rows, before, &g_array_index(warnings, RebalanceWarning, i));
    return rows->len > before || refuse(error,
                                        "%s: found no rows under a header with TOPIC, PARTITION and "
                                        "LOG-END-OFFSET, nor under one of --members",
                                        file->name);
}
