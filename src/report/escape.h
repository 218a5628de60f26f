/* Names and paths as text that stays text in each format, whatever bytes they hold. */
#pragma once

#include <stdio.h>

void vx_put_json_string(FILE *out, const char *text); /* with its quotes */
void vx_put_xml_text(FILE *out, const char *text);    /* for attributes too, and for HTML */

/* XML cannot escape inside a name: what does not belong there is written _xHHHH_. */
void vx_put_xml_name(FILE *out, const char *text);

/* Quoted where needed, and with an apostrophe before what a spreadsheet would run as a formula. */
void vx_put_csv_field(FILE *out, const char *text);
