/* The allow-list: the one way in which a Kafka setting gets from a file into the scenario. */
#pragma once

#include "import/settings/lookup.h"
#include "kafka/settings.h"

/* Of the imported client's family. */
Release client_newest(const Import *import);
SettingSide client_side(const Import *import);

/* The modelled setting of the imported client that has this name, or NULL. */
const Setting *client_setting(const Import *import, const char *name);

/* Whether the client knows the name, modelled or not. */
bool client_knows(const Import *import, const char *name);

/* `name` is known, and may be shown. A value that the client would refuse gets a note. */
void setting_take(Import *import, const char *name, const Resolved *value, Origin origin, Trust trust);

/* Says why a value is not known. False if it is. */
bool note_if_unknown(Import *import, const char *key, const Resolved *value, Origin origin);

/* The settings of a file that goes straight to the client. */
bool plain_bind(Import *import, Lookup *lookup, const GPtrArray *sheet, GError **error);

/* Reports a key that looks like a setting but reaches no client. `own` is the part after the prefix under
 * which a setting would be expected, or NULL for a key that stands elsewhere. */
void ignored_keys_report(Import *import, const Entry *entry, const char *own);
