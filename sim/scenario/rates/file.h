/* The keys of a curve that say how its CSV is to be read. They are used up when the file is loaded. */
#pragma once

extern const char *const RATE_FILE_KEYS[];

/* The values of "times" and of "decimal". Each list begins with the names of the two Readings. */
extern const char *const RATE_FILE_TIMES[];
extern const char *const RATE_FILE_DECIMALS[];
