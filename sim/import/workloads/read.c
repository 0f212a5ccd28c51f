#include "import/workloads/read.h"

#include "import/compose/lifecycle.h"
#include "import/compose/service.h"
#include "import/containers/candidates.h"
#include "import/kubernetes/container.h"
#include "import/kubernetes/read.h"
#include "import/kubernetes/strimzi.h"

bool workloads_read(Import *import, Sources *sources, GError **error)
{
    Manifest manifest = {.import = import, .sources = sources, .error = error};
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    g_autoptr(ComposeProject) project = compose_project_read(import, sources, error);
    const Candidate *chosen = NULL;
    if (project == NULL || !manifest_list_candidates(&manifest, candidates) ||
        !compose_list_candidates(project, candidates) ||
        !candidates_choose(import, sources, candidates, &chosen, error) || !strimzi_read_topics(&manifest))
        return false;
    if (chosen == NULL)
        return strimzi_read_connect(&manifest, NULL) && kubernetes_read(&manifest, NULL);
    if (chosen->kind == CANDIDATE_CONNECTOR)
        return strimzi_read_connect(&manifest, chosen->node);
    if (chosen->kind == CANDIDATE_WORKLOAD)
        return kubernetes_read(&manifest, chosen->node);
    import->has_workload = import->found_consumer = import->knows_variables = true;
    return service_read_container(project, chosen->service) &&
           service_read_lifecycle(project, chosen->service) && compose_check_limit(project);
}
