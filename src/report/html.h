/* The report: page.html, with the run's data as JSON for its scripts to draw. */
#pragma once

#include "report/overview.h"

typedef struct Page Page;

/* Reads the worst frames' pictures, which may take long. NULL if out of memory. */
Page *vx_page_prepare(const Overview *overview);
void vx_page_write(const Page *page);
void vx_page_free(Page *page); /* takes NULL too */
