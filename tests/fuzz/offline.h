#pragma once

/* Ends the process unless every library's call for a socket or an address would. */
void require_offline(void);
