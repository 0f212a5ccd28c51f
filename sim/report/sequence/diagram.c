#include "report/sequence/diagram.h"

#include "report/page/prose.h"

#define MARKED_WAIT SECOND

/* In the shared lane, like steps within this time make one row. */
#define LIKE_STEPS_WITHIN (10 * SECOND)

enum { NO_LANE = -1, TROUBLE_WEIGHT = 1000, SUBJECT_WEIGHT = 100 };

static int busiest_group(const Sequence *sequence)
{
    g_autofree guint *counts = g_new0(guint, (size_t)sequence->lineup->group_count);
    int busiest = 0;
    for (guint i = 0; i < sequence->steps->len; i++) {
        const int group = sequence_step(sequence, i)->group;
        if (group != TRACE_NOBODY && ++counts[group] > counts[busiest])
            busiest = group;
    }
    return busiest;
}

static bool is_of_group(const SequenceStep *step, int group)
{
    return step->group == group || step->group == TRACE_NOBODY;
}

/* Returns, by consumer, how much each deserves a lane of its own; 0 if it has no step. */
static int64_t *weigh_members(const Sequence *sequence, int group, int *count)
{
    int64_t *weights = g_new0(int64_t, (size_t)sequence->lineup->consumer_count);
    for (guint i = 0; i < sequence->steps->len; i++) {
        const SequenceStep *step = sequence_step(sequence, i);
        const int consumer = step->consumer != TRACE_NOBODY ? step->consumer : step->subject;
        if (consumer < 0 || !is_of_group(step, group))
            continue;
        *count += weights[consumer] == 0;
        weights[consumer] += step->kind == STEP_TROUBLE  ? TROUBLE_WEIGHT
                             : step->subject == consumer ? SUBJECT_WEIGHT
                                                         : 1;
    }
    return weights;
}

/* Fills in each consumer's lane, and returns the shared one or NO_LANE. */
static int add_lanes(Diagram *diagram, const Sequence *sequence, int group, int *lanes)
{
    const Lineup *lineup = sequence->lineup;
    int count = 0;
    g_autofree int64_t *weights = weigh_members(sequence, group, &count);
    g_autofree bool *has_own = g_new0(bool, (size_t)lineup->consumer_count);
    const int own = count <= MOST_MEMBER_LANES ? count : MOST_MEMBER_LANES - 2;
    for (int chosen = 0; chosen < own; chosen++) {
        int heaviest = 0;
        for (int i = 0; i < lineup->consumer_count; i++)
            heaviest = weights[i] > weights[heaviest] ? i : heaviest;
        has_own[heaviest] = true;
        weights[heaviest] = 0;
    }
    /* With the coordinator in the middle, arrows are short and cross few lanes. */
    diagram->coordinator = (own + (own < count) + 1) / 2;
    for (int i = 0; i < lineup->consumer_count; i++) {
        const int place = (int)diagram->lanes->len;
        lanes[i] = has_own[i] ? place + (place >= diagram->coordinator) : own + 1;
        if (has_own[i])
            g_ptr_array_add(diagram->lanes, g_strdup(lineup->consumers[i].name));
    }
    g_ptr_array_insert(diagram->lanes, diagram->coordinator, g_strdup("coordinator"));
    if (own < count)
        g_ptr_array_add(diagram->lanes, g_strdup_printf("%d others", count - own));
    return own < count ? own + 1 : NO_LANE;
}

/* The members of the shared lane differ in their partitions, which its rows therefore leave out. */
static char *without_partitions(const char *text)
{
    static const char *const openings[][2] = {{"JoinGroup (", "JoinGroup"},
                                              {"its share: ", "its share"},
                                              {"starts on ", "starts on its partitions"},
                                              {"gives up ", "gives up partitions"},
                                              {"has lost ", "has lost its partitions"}};
    for (size_t i = 0; i < G_N_ELEMENTS(openings); i++)
        if (g_str_has_prefix(text, openings[i][0]))
            return g_strdup(openings[i][1]);
    return g_strdup(text);
}

/* Returns the place of a row of the shared lane that says the same since the coordinator's last note, or -1.
 */
static int find_like_row(const Diagram *diagram, const DiagramRow *row)
{
    for (int i = (int)diagram->rows->len - 1; i >= 0; i--) {
        const DiagramRow *earlier = diagram_row(diagram, (guint)i);
        if (earlier->lane == diagram->coordinator || row->at - earlier->at > LIKE_STEPS_WITHIN)
            break;
        if (earlier->lane == row->lane && earlier->kind == row->kind && g_str_equal(earlier->text, row->text))
            return i;
    }
    return -1;
}

/* Returns the time at which the rows are full, or NEVER. */
static Micros add_rows(Diagram *diagram, const Sequence *sequence, int group, const int *lanes, int shared)
{
    int times[MOST_DIAGRAM_ROWS] = {0};
    Micros full_at = sequence->full_at;
    for (guint i = 0; i < sequence->steps->len && sequence_step(sequence, i)->at <= full_at; i++) {
        const SequenceStep *step = sequence_step(sequence, i);
        if (!is_of_group(step, group))
            continue;
        const guint count = diagram->rows->len;
        const Micros wait = count > 0 ? step->at - diagram_row(diagram, count - 1)->at : 0;
        const int lane = step->consumer != TRACE_NOBODY ? lanes[step->consumer] : diagram->coordinator;
        const DiagramRow row = {step->at, wait >= MARKED_WAIT ? wait : 0, step->kind, lane,
                                lane == shared ? without_partitions(step->text) : g_strdup(step->text)};
        const int like = lane == shared ? find_like_row(diagram, &row) : -1;
        if (like < 0 && count < MOST_DIAGRAM_ROWS) {
            times[count] = step->times;
            g_array_append_val(diagram->rows, row);
            continue;
        }
        g_free(row.text);
        if (like >= 0)
            times[like] += step->times;
        else
            full_at = step->at;
    }
    for (guint i = 0; i < diagram->rows->len; i++) {
        DiagramRow *row = &g_array_index(diagram->rows, DiagramRow, i);
        g_autofree char *once = row->text;
        row->text = times[i] > 1 ? g_strdup_printf("%s (%d×)", once, times[i]) : g_strdup(once);
    }
    return full_at;
}

static void clear_row(void *row)
{
    g_free(((DiagramRow *)row)->text);
}

Diagram diagram_of(const Sequence *sequence)
{
    const Lineup *lineup = sequence->lineup;
    const int group = busiest_group(sequence);
    g_autofree int *lanes = g_new(int, (size_t)lineup->consumer_count);
    Diagram diagram = {.lineup = lineup,
                       .lanes = g_ptr_array_new_with_free_func(g_free),
                       .rows = g_array_new(FALSE, FALSE, sizeof(DiagramRow))};
    g_array_set_clear_func(diagram.rows, clear_row);
    const int shared = add_lanes(&diagram, sequence, group, lanes);
    const Micros full_at = add_rows(&diagram, sequence, group, lanes, shared);
    diagram.is_whole = full_at == NEVER;
    diagram.title =
        g_strdup_printf("%s, from %s to %s", lineup->name, prose_time(lineup, sequence->from).text,
                        prose_time(lineup, MIN(sequence->to, full_at)).text);
    GString *caption = g_string_new(diagram.rows->len == 0 ? "Nothing but routine happens then. " : "");
    if (lineup->group_count > 1)
        g_string_append_printf(caption, "This is the group %s, which has the most to show. ",
                               lineup->groups[group].name);
    if (!diagram.is_whole)
        g_string_append(caption, "The rest does not fit; choose a later --from. ");
    g_string_append(caption, "Fetches, and routine heartbeats and commits, are folded away.");
    diagram.caption = g_string_free(caption, FALSE);
    return diagram;
}

void diagram_clear(Diagram *diagram)
{
    g_ptr_array_unref(diagram->lanes);
    g_array_unref(diagram->rows);
    g_free(diagram->title);
    g_free(diagram->caption);
}
