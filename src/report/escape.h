/* Names and paths as text that stays text in each format, whatever bytes they hold. */
#pragma once

#include <stdio.h>

void vx_put_json_string(FILE *out, const char *text); /* with its quotes */
void vx_put_xml_text(FILE *out, const char *text);    /* for attributes too */

/* A callback for json_dump_callback, with the FILE: escapes what a terminal or a page's script
 * element would act on. */
int vx_put_json_piece(const char *text, size_t bytes, void *out);

/* MicroDVD has no escapes: its separators, and the braces of its styles, become '_'. */
void vx_put_subtitle_text(FILE *out, const char *text);

/* XML cannot escape inside a name: what does not belong there is written _xHHHH_. */
void vx_put_xml_name(FILE *out, const char *text);

/* Quoted where needed, and with an apostrophe before what a spreadsheet would run as a formula. */
void vx_put_csv_field(FILE *out, const char *text);
