/* What a container's image, variables and command show of it: whether it is a consumer's, or one of the tools
 * that run beside an application, such as a broker or a database. */
#pragma once

#include <stdbool.h>

/* Without a probe or a health check, a container is taken to count as running after this time. */
enum { ASSUMED_CONTAINER_START_S = 2 };

typedef enum ToolRole {
    TOOL_BROKER,  /* it is never taken for the application, and neither is the next */
    TOOL_SERVER,  /* one that serves the brokers */
    TOOL_WORKER,  /* of Kafka Connect, which runs consumers for its connectors */
    TOOL_HELPER,  /* it is taken only if --workload names it */
    TOOL_SIDECAR, /* it may share the application's pod, and a consumer's variable outweighs its image */
} ToolRole;

/* A container is this tool if any one of the three lists matches. The first two have shell patterns, each
 * with a space after it. */
typedef struct Tool {
    const char *description; /* it completes "this is ..." */
    ToolRole role;
    const char *images;      /* for the last part of the repository, or its last two */
    const char *variables;   /* for a variable's name */
    const char *programs[3]; /* texts that the command holds, and then NULL */
} Tool;

/* Bits, from the weakest sign of a consumer to the surest, so that their sum is a weight. */
enum {
    SPEAKS_OF_KAFKA = 1,
    SPEAKS_OF_CONSUMER = 2,
    SPEAKS_OF_JAVA = 4,
    SETS_CONSUMER = 8, /* a variable's name is that of a consumer's setting */
    NAMED_BY_SETTINGS = 16,
    SCALED_ON_LAG = 32,
};

/* Start with zeros, and show it each part of the container. Every text may be NULL. */
typedef struct ContainerSigns {
    unsigned bits;
    const Tool *likeliest; /* read it through signs_tool */
} ContainerSigns;

void signs_see_image(ContainerSigns *signs, const char *image);
void signs_see_variable(ContainerSigns *signs, const char *name, const char *value);
void signs_see_command(ContainerSigns *signs, const char *words);
void signs_add(ContainerSigns *signs, ContainerSigns more);

/* NULL if the container may be an application's. */
const Tool *signs_tool(const ContainerSigns *signs);

/* The SPEAKS_OF bits of any text, which may be NULL. */
unsigned signs_of_text(const char *text);

/* Returns a new text: the image without its tag or digest. */
char *image_repository(const char *image);

/* Whether a file of that name, if a container mounts it, is taken for the application's settings. */
bool is_settings_file_name(const char *name);
