/* The building's measures, in metres. The hall runs from its door at z = 0 towards -Z. */
#ifndef DEMO_PLAN_H
#define DEMO_PLAN_H

#define BAY 5.0 /* also the width of an aisle */
#define NAVE 7.0
#define HALL_BAYS 5
#define HALL_SIDE (NAVE / 2 + BAY)
#define HALL_END (-HALL_BAYS * BAY)

#define SPRING 5.6 /* where the vaults start */
#define RISE 4.2
#define WALL_HEIGHT 10.0
#define WALL_DEPTH 0.5 /* so rooms stand twice this apart */

#define LANDING 1.08 /* the height of the door, and of the court outside it */
#define DAIS 0.54

#define OPEN_BAY 2   /* whose vault has fallen in, above the pool */
#define CHAPEL_BAY 2 /* where the chapel opens off the right aisle */
#define CHAPEL_START (HALL_SIDE + 2 * WALL_DEPTH)
#define COURT_START (2 * WALL_DEPTH)

#define POOL_SIDE 1.9
#define POOL_NEAR (-8.7)
#define POOL_FAR (-17.4)
#define WATER_LEVEL 0.15
#define KERB 0.24

#define CHANDELIER_HEIGHT 4.7
#define LANTERN_HEIGHT 3.6
#define BANNER_WIDTH 1.1
#define BANNER_LENGTH 3.0

/* The middle of a bay. */
static inline double bay_z(int bay) {
    return -(bay + 0.5) * BAY;
}

#endif
