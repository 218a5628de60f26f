/* Stratified sampling. The pieces are halved again and again along the trait in which they differ
 * most, and each last group gives its most typical piece. The groups are of one size, so pooling
 * the chosen frames needs no weights. */
#include "pieces.h"

#include <math.h>
#include <stdlib.h>

typedef struct Spread {
    double mean[TRAIT_COUNT];
    double variance[TRAIT_COUNT];
} Spread;

static Spread spread_of(const Piece *pieces, size_t count)
{
    Spread spread = {0};
    for (int trait = 0; trait < TRAIT_COUNT; trait++) {
        for (size_t i = 0; i < count; i++)
            spread.mean[trait] += pieces[i].traits[trait] / (double)count;
        for (size_t i = 0; i < count; i++) {
            const double off = pieces[i].traits[trait] - spread.mean[trait];
            spread.variance[trait] += off * off / (double)count;
        }
    }
    return spread;
}

static int by_key_then_time(const void *left, const void *right)
{
    const Piece *a = left;
    const Piece *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (a->first_frame > b->first_frame) - (a->first_frame < b->first_frame);
}

/* The group's most typical piece gets the key 0, and the others 1. */
static void mark_typical(Piece *pieces, size_t count, const Spread *spread)
{
    Piece *typical = pieces;
    double least = INFINITY;
    for (Piece *piece = pieces; piece < pieces + count; piece++) {
        double distance = 0;
        for (int trait = 0; trait < TRAIT_COUNT; trait++) {
            const double off = piece->traits[trait] - spread->mean[trait];
            distance += off * off;
        }
        piece->key = 1;
        if (distance < least) {
            least = distance;
            typical = piece;
        }
    }
    typical->key = 0;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as `wanted` can be halved
static void mark_groups(Piece *pieces, size_t count, size_t wanted)
{
    const Spread spread = spread_of(pieces, count);
    if (wanted == 1) {
        mark_typical(pieces, count, &spread);
        return;
    }
    int widest = 0;
    for (int trait = 1; trait < TRAIT_COUNT; trait++)
        widest = spread.variance[trait] > spread.variance[widest] ? trait : widest;
    for (size_t i = 0; i < count; i++)
        pieces[i].key = pieces[i].traits[widest];
    qsort(pieces, count, sizeof *pieces, by_key_then_time);
    const size_t half = wanted / 2;
    const size_t split = (count * half + wanted / 2) / wanted;
    mark_groups(pieces, split, half);
    mark_groups(pieces + split, count - split, wanted - half);
}

void choose_pieces(Piece *pieces, size_t count, size_t wanted)
{
    /* Motion says most about the score that a CRF gives. */
    static const double weights[TRAIT_COUNT] = {1, 0.7, 0.5};
    const Spread spread = spread_of(pieces, count);
    for (int trait = 0; trait < TRAIT_COUNT; trait++) {
        for (size_t i = 0; spread.variance[trait] > 0 && i < count; i++)
            pieces[i].traits[trait] *= weights[trait] / sqrt(spread.variance[trait]);
    }
    mark_groups(pieces, count, wanted);
    qsort(pieces, count, sizeof *pieces, by_key_then_time);
}
