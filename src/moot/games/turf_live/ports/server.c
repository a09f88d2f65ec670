#include <arpa/inet.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static long base, per_500g, per_zone, heavy_grams;

static long number(const char *url, const char *name) {
    const char *at = strstr(url, name);
    char *end;
    long value = at ? strtol(at + strlen(name), &end, 10) : 0;
    return at && (*end == '&' || !*end) ? value : 0;
}

static void answer(int client, const char *url) {
    long grams = number(url, "grams="), zone = number(url, "zone=");
    long cents = base + (grams + 499) / 500 * per_500g + (zone - 1) * per_zone;
    if (!strcmp(url, "/health")) dprintf(client, "HTTP/1.0 200 OK\r\n\r\nok\n");
    else if (strcspn(url, "?") != 6 || strncmp(url, "/quote", 6)) dprintf(client, "HTTP/1.0 404 -\r\n\r\nnot found\n");
    else if (grams < 1 || zone < 1 || zone > 4) dprintf(client, "HTTP/1.0 400 -\r\n\r\nbad request\n");
    else dprintf(client, "HTTP/1.0 200 OK\r\n\r\n%ld\n", grams > heavy_grams ? cents + cents / 2 : cents);
}

int main(void) {
    FILE *conf = fopen("rates.conf", "r");
    if (!conf || fscanf(conf, "%*s %ld %*s %ld %*s %ld %*s %ld", &base, &per_500g, &per_zone, &heavy_grams) != 4) return 1;
    int server = socket(AF_INET, SOCK_STREAM, 0), yes = 1;
    struct sockaddr_in address = {AF_INET, htons(8080), {htonl(INADDR_LOOPBACK)}};
    signal(SIGPIPE, SIG_IGN);
    setsockopt(server, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    if (bind(server, (struct sockaddr *)&address, sizeof address) || listen(server, 16)) return 1;
    for (;;) {
        char request[4096] = "", url[1024];
        int client = accept(server, NULL, NULL);
        if (read(client, request, sizeof request - 1) > 0 && sscanf(request, "%*s %1023s", url) == 1) answer(client, url);
        close(client);
    }
}
