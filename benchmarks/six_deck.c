/* The preset `six-deck` in C, with cardpit's cards for a seed. `limits.py` checks it and times it.
   It has no options, counts no unseen cards, checks no input and allocates no arrays. */

#include <stdint.h>

enum { SHOE = 312, CUT = SHOE - 75, MOST_DEALT = CUT + 39, BLOCK = 256 };
static const uint64_t STRIDE = 0x9E3779B97F4A7C15;

typedef struct { uint8_t hard, has_ace; } Hand; /* `hard` counts an ace as 1 */
typedef struct {
    uint64_t key, shoes, stream;
    int dealt;
    Hand player, dealer;
    uint8_t up_card, is_over, cards[SHOE];
} Table;
typedef struct { int64_t total, up_card, soft; double reward; int8_t can_stand, can_hit, terminated; } Result;

const int table_bytes = sizeof(Table);

static uint64_t mix(uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
}

static int pick(uint64_t stream, int place) {
    return place + ((mix(stream + STRIDE * (place + 1)) >> 11) * (SHOE - place) >> 53);
}

static void swap(uint8_t *cards, int one, int other) {
    uint8_t kept = cards[one];
    cards[one] = cards[other], cards[other] = kept;
}

static void new_shoe(Table *table, int shuffles_now) {
    static const uint8_t VALUES[13] = {2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10, 1};
    int picks[MOST_DEALT];
    table->stream = mix(mix(table->key + STRIDE) + STRIDE * ++table->shoes), table->dealt = 0;
    for (int first = 0; first < SHOE; first += 13)
        for (int rank = 0; rank < 13; rank++) table->cards[first + rank] = VALUES[rank];
    if (!shuffles_now) return;
    for (int place = 0; place < MOST_DEALT; place++) picks[place] = pick(table->stream, place);
    for (int place = 0; place < MOST_DEALT; place++) swap(table->cards, place, picks[place]);
}

static int is_soft(Hand hand) { return hand.has_ace & (hand.hard <= 11); }
static int total(Hand hand) { return hand.hard + 10 * is_soft(hand); }

static inline void draw(Table *table, Hand *hand, int is_shuffled) {
    if (!is_shuffled) swap(table->cards, table->dealt, pick(table->stream, table->dealt));
    int value = table->cards[table->dealt++];
    hand->hard += value, hand->has_ace |= value == 1;
}

static inline void deal(Table *table, int is_shuffled) {
    if (table->dealt >= CUT || !table->shoes) new_shoe(table, is_shuffled);
    Hand player = {0}, dealer = {0};
    draw(table, &player, is_shuffled), draw(table, &dealer, is_shuffled);
    table->up_card = dealer.hard;
    draw(table, &player, is_shuffled), draw(table, &dealer, is_shuffled);
    table->player = player, table->dealer = dealer, table->is_over = 0;
}

/* Returns whether the round goes on. */
static inline int report(Table *table, Result *result) {
    int own = total(table->player), dealers = total(table->dealer);
    int score = own | -(own > 21), to_beat = dealers & -(dealers <= 21); /* a bust is -1, or the dealer's 0 */
    *result = (Result){own, table->up_card, is_soft(table->player),
                       table->is_over * ((score > to_beat) - (score < to_beat)),
                       1, !table->is_over & (own < 21), table->is_over};
    return !table->is_over;
}

void seed(Table *tables, int count, const uint64_t *keys) {
    for (int index = 0; index < count; index++) tables[index] = (Table){.key = keys[index], .is_over = 1};
}

/* One table after another, as the rules read. */
int step_plainly(Table *tables, int count, const int64_t *actions, Result *results) {
    int playing = 0;
    for (int index = 0; index < count; index++) {
        Table *table = &tables[index];
        if (table->is_over) {
            deal(table, 0);
        } else {
            if (actions[index] && total(table->player) < 21) draw(table, &table->player, 0);
            table->is_over = !actions[index] || total(table->player) >= 21;
            if (table->is_over && total(table->player) <= 21)
                while (total(table->dealer) < 17) draw(table, &table->dealer, 0);
        }
        playing += report(table, &results[index]);
    }
    return playing;
}

/* Each stage of a round is a loop over the tables that are at that stage, so hardly a branch is left. */
int step_in_stages(Table *tables, int count, const int64_t *actions, Result *results) {
    int playing = 0;
    for (int first = 0; first < count; first += BLOCK) {
        Table *dealing[BLOCK], *hitting[BLOCK], *settling[BLOCK];
        int deals = 0, hits = 0, settles = 0, end = first + BLOCK < count ? first + BLOCK : count;
        for (int index = first; index < end; index++) {
            Table *table = dealing[deals] = hitting[hits] = settling[settles] = &tables[index];
            int was_over = table->is_over, hit = !was_over & (actions[index] != 0) & (total(table->player) < 21);
            __builtin_prefetch(&table->cards[table->dealt]);
            table->is_over = 1;
            deals += was_over, hits += hit, settles += !was_over & !hit & (total(table->dealer) < 17);
        }
        for (int row = 0; row < deals; row++) deal(dealing[row], 1);
        for (int row = 0; row < hits; row++) {
            Table *table = settling[settles] = hitting[row];
            draw(table, &table->player, 1);
            table->is_over = total(table->player) >= 21;
            settles += (total(table->player) == 21) & (total(table->dealer) < 17);
        }
        for (int left = 0; settles; settles = left, left = 0)
            for (int row = 0; row < settles; row++) {
                Table *table = settling[left] = settling[row];
                draw(table, &table->dealer, 1);
                left += total(table->dealer) < 17;
            }
        for (int index = first; index < end; index++) playing += report(&tables[index], &results[index]);
    }
    return playing;
}
