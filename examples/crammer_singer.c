/* The Crammer-Singer loss and a subgradient, served to `csproof check --exec`.
 *
 *   cc -O2 -o crammer_singer crammer_singer.c
 *   csproof check --exec ./crammer_singer
 */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The code under test. The gradient must come in as zeros. */
static double loss(const double *scores, int classes, int label, double *gradient) {
    int rival = label == 0 ? 1 : 0;
    for (int j = 0; j < classes; j++)
        if (j != label && scores[j] > scores[rival]) rival = j;
    double slack = 1 + (scores[rival] - scores[label]);
    if (slack <= 0) return 0;
    gradient[rival] = 1;
    gradient[label] = -1;
    return slack;
}

/* Reads the numbers under a key, row after row, and returns how many there are. */
static size_t numbers(char *line, const char *key, double *out) {
    char *at = strstr(line, key) + strlen(key);
    size_t count = 0;
    for (;;) {
        at += strspn(at, ":[], ");
        if (*at == '"' || *at == '}') return count;
        out[count++] = strtod(at, &at);
    }
}

int main(void) {
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        size_t room = strlen(line);
        double *scores = calloc(3 * room, sizeof *scores), *labels = scores + room, *gradient = labels + room;
        if (!scores) return 1;
        size_t n = numbers(line, "\"labels\"", labels), classes = numbers(line, "\"scores\"", scores) / n;
        /* 17 digits read back as the same double. */
        printf("{\"value\": [");
        for (size_t i = 0, at = 0; i < n; i++, at += classes)
            printf("%s%.17g", i ? ", " : "", loss(scores + at, classes, labels[i], gradient + at));
        printf("], \"gradient\": [[");
        for (size_t at = 0; at < n * classes; at++)
            printf("%s%.17g", at == 0 ? "" : at % classes ? ", " : "], [", gradient[at]);
        printf("]]}\n");
        fflush(stdout);
        free(scores);
    }
    free(line);
    return 0;
}
