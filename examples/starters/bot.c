// cc -o bot examples/starters/bot.c && quatro arena exec:./bot random
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
    char *line = NULL;
    size_t size = 0;
    while (getline(&line, &size, stdin) > 0) {
        // A real bot would use a JSON library. This one picks out the text of each move.
        char *at = strstr(line, "\"legal_moves\":[") + strlen("\"legal_moves\":[");
        char *moves[32];
        int count = 0;
        while (*at == '{') {
            moves[count++] = at;
            at = strchr(at, '}') + 2;
            at[-1] = '\0';
        }
        if (count == 0) continue;  // the line only tells how the game ended
        unsigned long seed = strtoul(strrchr(at, ':') + 1, NULL, 10);
        printf("%s\n", moves[seed % count]);
        fflush(stdout);  // or the move would wait in a buffer
    }
    return 0;
}
