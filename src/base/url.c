#include "base/url.h"

#include <stdio.h>
#include <string.h>

bool vx_is_url(const char *name)
{
    const size_t scheme =
        strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-.");
    return scheme && !strncmp(name + scheme, "://", 3);
}

bool vx_is_web_url(const char *name)
{
    return !strncmp(name, "http://", 7) || !strncmp(name, "https://", 8);
}

/* A password with a bare '/', '?' or '#' looks like a port that is no number. */
const char *vx_url_host(const char *authority)
{
    size_t length = strcspn(authority, "/?#");
    const char *port = memchr(authority, ':', length);
    const char *at = strchr(authority, '@');
    if (at && at > authority + length && port && *authority != '[' &&
        (port + 1 == authority + length ||
         port + 1 + strspn(port + 1, "0123456789") < authority + length))
        length = (size_t)(at - authority) + strcspn(at, "/?#");
    while (length && authority[length - 1] != '@')
        length--;
    return authority + length;
}

ShownName vx_shown_name(const char *name)
{
    ShownName shown;
    const char *authority = vx_is_url(name) ? strstr(name, "://") + 3 : name;
    const char *host = authority == name ? name : vx_url_host(authority);
    (void)snprintf(shown.text, sizeof shown.text, "%.*s%.*s", (int)(authority - name), name,
                   (int)strcspn(host, authority == name ? "" : "?#"), host);
    return shown;
}
