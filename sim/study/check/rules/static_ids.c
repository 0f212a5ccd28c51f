/* Values of group.instance.id that change with each pod, or that two pods would share. */
#include "scenario/assumed.h"
#include "scenario/override/value.h"
#include "study/check/rules/rules.h"

#include <string.h>

void rules_of_static_ids(const Subject *subject)
{
    const char *id = subject->settings->instance_id;
    const char *earlier = subject->entry->spec->settings.instance_id;
    g_autofree char *place = subject_place(subject, "group.instance.id");
    const char *const cost = "A static member does not leave, so its partitions wait out the session";
    if (id != NULL && earlier != NULL && strcmp(id, earlier) != 0) {
        propose(raise_finding(subject, "static-id-changes", SEVERITY_ERROR, "group.instance.id",
                              (FixTest){AS_WRITTEN, .measure = MEASURE_IDLE, .demand = DEMAND_GAIN,
                                        .confirms_finding = true},
                              "The process comes back with another id. %s.", cost),
                0, subject, "group.instance.id", value_of_text(earlier));
    } else if (id != NULL && strstr(id, "{pod}") != NULL && !subject->entry->is_statefulset) {
        const bool is_known = drill_first_deploy(subject->scenario, subject->entry) != NULL;
        Proposals *fixes = raise_finding(
            subject, "static-id-changes", is_known ? SEVERITY_ERROR : SEVERITY_WARNING, "group.instance.id",
            (FixTest){DRILL_DEPLOY, .measure = MEASURE_IDLE, .demand = DEMAND_GAIN},
            "The id follows the pod's name, which %s. %s, at every pod of every deploy.",
            is_known ? "changes in a Deployment"
                     : "changes unless this is a StatefulSet (give its manifest too)",
            cost);
        propose(fixes, 0, subject, "group.instance.id", value_unset());
        if (subject->settings->group_protocol == PROTOCOL_CLASSIC)
            propose_remark(fixes, 0, "Or keep it, and run the pods as a StatefulSet.");
    } else if (id != NULL && strstr(id, "{pod}") == NULL && strstr(id, "{name}") == NULL &&
               subject->entry->threads == 1 && document_is_assumed(subject->check->given, "count")) {
        Finding *finding = check_add_finding(subject->check, "static-id-shared", SEVERITY_NOTE, place,
                                             g_strdup("The id is a fixed text. If a second process runs from "
                                                      "this file, the two fence each other."));
        finding_rests_on(subject->check, finding, "count");
    }
}
