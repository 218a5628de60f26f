/* Takes the place of the C library's way to the network, for FFmpeg's libraries too: a local file
 * must never lead there. Nothing is looked up or opened before the fuzzer ends. */
#include "offline.h"

#include <dlfcn.h>
#include <netdb.h>
#include <sys/socket.h>

#include "fuzz.h"

static int end_for(const char *call)
{
    fprintf(stderr, "broken: a local file led to %s\n", call);
    abort();
}

int socket(int domain, int type, int protocol)
{
    (void)domain, (void)type, (void)protocol;
    return end_for("socket");
}

int getaddrinfo(const char *name, const char *service, const struct addrinfo *req,
                struct addrinfo **pai)
{
    (void)name, (void)service, (void)req, (void)pai;
    return end_for("getaddrinfo");
}

struct hostent *gethostbyname(const char *name)
{
    (void)name;
    end_for("gethostbyname");
    return NULL;
}

void require_offline(void)
{
    REQUIRE(dlsym(RTLD_DEFAULT, "socket") == (void *)socket);
    REQUIRE(dlsym(RTLD_DEFAULT, "getaddrinfo") == (void *)getaddrinfo);
}
