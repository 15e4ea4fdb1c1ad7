#include <stdio.h>

static char win[32][32][32];

int main(void) {
    int a, b, c;
    printf("Enter three piles: ");
    if (scanf("%d %d %d", &a, &b, &c) != 3) return 1;
    win[0][0][0] = 1;
    for (int i = 0; i <= a; i++)
        for (int j = 0; j <= b; j++)
            for (int k = 0; k <= c; k++) {
                for (int x = 0; x < i; x++) win[i][j][k] |= !win[x][j][k];
                for (int x = 0; x < j; x++) win[i][j][k] |= !win[i][x][k];
                for (int x = 0; x < k; x++) win[i][j][k] |= !win[i][j][x];
            }
    puts(win[a][b][c] ? "winning" : "losing");
    return 0;
}
