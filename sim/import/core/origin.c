#include "import/core/origin.h"

#include "engine/failure.h"

static const PairSyntax WITH_EQUALS = {"", "=", ""};
static const PairSyntax IN_YAML = {"", ": ", ""};
static const PairSyntax IN_YAML_QUOTED = {"", ": \"", "\""};
static const PairSyntax IN_YAML_LIST = {"- ", "=", ""};
static const PairSyntax IN_JSON = {"\"", "\": \"", "\""};
static const PairSyntax IN_JSON_BARE = {"\"", "\": ", ""};
static const PairSyntax WITH_SPACED_EQUALS = {"", " = ", ""};
static const PairSyntax WITH_ARROW = {"", " => ", ""};
static const PairSyntax IN_CONTAINER = {"{name: ", ", value: \"", "\"}"};

static const FormTraits FORM_TRAITS[FORM_COUNT] = {
    [FORM_ASSUMED] = {.name = "assumed"},
    [FORM_JAVA_PROPERTIES] = {"java-properties", &WITH_EQUALS, .holds_settings = true, .is_plain = true},
    [FORM_LINE_PROPERTIES] = {"line-properties", &WITH_EQUALS, .holds_settings = true, .is_plain = true},
    [FORM_SPRING_PROPERTIES] = {"spring-properties", &WITH_EQUALS, .holds_settings = true},
    [FORM_SPRING_YAML] = {"spring-yaml", &IN_YAML, .holds_settings = true, .is_yaml = true},
    [FORM_ENVIRONMENT] = {"environment", &WITH_EQUALS, .holds_settings = true, .is_variable = true},
    [FORM_MANIFEST] = {"manifest", &IN_YAML, .is_yaml = true},
    [FORM_MANIFEST_ENVIRONMENT] = {"manifest-environment", &IN_CONTAINER, .holds_settings = true,
                                   .is_variable = true},
    [FORM_MANIFEST_CONFIG_MAP] = {"manifest-config-map", &IN_YAML_QUOTED, .holds_settings = true,
                                  .is_variable = true},
    [FORM_MANIFEST_ARGUMENT] = {"manifest-argument", &WITH_EQUALS, .holds_settings = true, .precedence = 2},
    [FORM_GENERATOR_LITERAL] = {"generator-literal", &IN_YAML_LIST, .holds_settings = true,
                                .is_variable = true},
    [FORM_GENERATOR_LINE] = {"generator-line", &WITH_EQUALS, .holds_settings = true, .is_variable = true},
    [FORM_COMPOSE_MAP] = {"compose-map", &IN_YAML_QUOTED, .holds_settings = true, .is_variable = true},
    [FORM_COMPOSE_LIST] = {"compose-list", &IN_YAML_LIST, .holds_settings = true, .is_variable = true},
    [FORM_INLINE_JSON] = {"inline-json", &IN_JSON, .holds_settings = true, .precedence = 1},
    [FORM_HOCON] = {"hocon", &WITH_SPACED_EQUALS, .holds_settings = true, .is_yaml = true},
    [FORM_APPSETTINGS] = {"appsettings", &IN_JSON, .holds_settings = true, .is_yaml = true},
    [FORM_CONNECTOR_JSON] = {"connector-json", &IN_JSON, .holds_settings = true, .is_yaml = true},
    [FORM_LOGSTASH] = {"logstash", &WITH_ARROW, .holds_settings = true, .is_yaml = true},
    [FORM_VECTOR_TOML] = {"vector-toml", &WITH_SPACED_EQUALS, .holds_settings = true, .is_yaml = true},
    [FORM_VECTOR_JSON] = {"vector-json", &IN_JSON_BARE, .holds_settings = true, .is_yaml = true},
    [FORM_CLIENT_LOG] = {.name = "client-log"},
    [FORM_DESCRIBE] = {.name = "describe"},
    [FORM_GC_LOG] = {.name = "gc-log"},
};

const FormTraits *form_traits(Form form)
{
    g_assert(form < FORM_COUNT && FORM_TRAITS[form].name != NULL);
    return &FORM_TRAITS[form];
}

char *origin_place(const Origin *origin)
{
    if (origin->file == NULL || origin->line == 0)
        return g_strdup(origin->file != NULL ? origin->file : "assumed");
    return g_strdup_printf("%s:%d", origin->file, origin->line);
}

bool refuse_in(GError **error, const Origin *origin, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *place = origin_place(origin);
    return refuse(error, "%s: %s", place, cause);
}

bool refuse_in_as(GError **error, FailureKind kind, const Origin *origin, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *place = origin_place(origin);
    return refuse_as(error, kind, "%s: %s", place, cause);
}
