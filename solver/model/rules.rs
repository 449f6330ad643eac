//! Whether one move is legal. The engines take their rules from here too.

use super::{
    Cell, CornerRule, CostRule, Keys, Map, Maze, Move, MoveSet, Placement, TurnOrder, Violation,
    WallGroup,
};

/// All that decides what a walker can do next.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct State {
    pub cell: Cell,
    /// The tick of the next move.
    pub tick: u64,
    pub keys: Keys,
    /// A search's own number for all else that the walker carries. No rule reads it.
    pub mode: u32,
}

impl Map {
    /// The cell that `step` enters and what it pays, by the rules that depend on nothing but the map.
    #[inline(always)]
    pub(crate) fn enter(&self, from: Cell, step: Move) -> Result<(Cell, u32), Violation> {
        self.check_exit(from, step)?;
        let to = from.after(step);
        if !self.contains(to) {
            return Err(Violation::LeavesGrid);
        }
        let cost = self.cost(to).ok_or(Violation::FixedWall(to))?;
        self.check_corners(from, step, |side| self.cost(side).is_some())?;
        if let Some(far_end) = self.walled_far_end(to).filter(|_| step != Move::Stay) {
            return Err(Violation::FarEndIsWall(to, far_end));
        }
        Ok((to, self.price(from, step, cost)))
    }

    /// The far end of a portal on `cell` that can no longer be entered.
    #[inline(always)]
    pub(super) fn walled_far_end(&self, cell: Cell) -> Option<Cell> {
        self.portal(cell).filter(|&far_end| self.cost(far_end).is_none())
    }

    #[inline(always)]
    pub(super) fn check_exit(&self, from: Cell, step: Move) -> Result<(), Violation> {
        if self.fixtures().is_some() && !self.exits(from).contains(step) {
            return Err(Violation::NoExit(from, self.exits(from)));
        }
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn check_corners(
        &self,
        from: Cell,
        step: Move,
        is_free: impl Fn(Cell) -> bool,
    ) -> Result<(), Violation> {
        let Some(sides) = self.corner_rule().sides(step) else { return Ok(()) };
        let sides = sides.map(|side| from.after(side));
        let are_free = [is_free(sides[0]), is_free(sides[1])];
        match self.corner_rule() {
            rule if rule.lets_pass(are_free) => Ok(()),
            CornerRule::NoSqueeze => Err(Violation::Squeezes(sides[0], sides[1])),
            _ => Err(Violation::CutsCorner(sides[usize::from(are_free[0])])),
        }
    }

    /// What `step` pays, from the cell `from` into one of this `cost`.
    #[inline(always)]
    pub(crate) fn price(&self, from: Cell, step: Move, cost: u32) -> u32 {
        let left = if self.cost_rule() == CostRule::BothCells { self.cost(from) } else { None };
        (cost + left.unwrap_or(0)) * self.move_weights().of(step)
    }

    #[inline(always)]
    pub(super) fn is_locked(&self, cell: Cell, keys: Keys) -> bool {
        self.fixture(cell).needs & !keys != 0
    }

    /// Where a walker with `keys`, whose `step` has entered `cell`, comes to stand.
    #[inline(always)]
    fn land(&self, cell: Cell, step: Move, keys: Keys) -> Result<Cell, Violation> {
        let is_locked = |cell| self.is_locked(cell, keys);
        match self.fixture(cell).far_end.filter(|_| step != Move::Stay) {
            _ if is_locked(cell) => Err(Violation::Locked(cell)),
            Some(far_end) if is_locked(far_end) => Err(Violation::FarEndLocked(cell, far_end)),
            far_end => Ok(far_end.unwrap_or(cell)),
        }
    }
}

impl Maze {
    #[inline]
    pub(crate) fn first_state(&self) -> State {
        let keys = self.trip.keys_held | self.map.fixture(self.start()).gives;
        State { cell: self.start(), tick: self.start_tick().into(), keys, mode: 0 }
    }

    #[inline]
    pub(crate) fn has_goal_keys(&self, state: State) -> bool {
        self.goal_keys().is_some_and(|keys| keys & !state.keys == 0)
    }

    /// The successor function of the usual walker: the state to which `step` leads, and what it pays.
    /// Any other has [`Self::act`], which is made of the same parts.
    #[inline(always)]
    pub(crate) fn step(&self, from: State, step: Move) -> Result<(State, u32), Violation> {
        self.make::<true, true>(from, step)
    }

    /// Whether it has the usual walker, no moving walls and no fixtures.
    #[inline]
    pub(crate) fn is_bare(&self) -> bool {
        !self.has_moving_walls() && self.map.fixtures().is_none() && self.trip.walker.is_none()
    }

    /// [`Self::step`], as if there were no moving `WALLS`, or no keys, doors and portals (`FIXTURES`).
    #[inline(always)]
    pub(crate) fn make<const WALLS: bool, const FIXTURES: bool>(
        &self,
        from: State,
        step: Move,
    ) -> Result<(State, u32), Violation> {
        let allowed = self.moves_at(from.tick);
        if !allowed.contains(step) {
            return Err(Violation::NotInCycle(allowed));
        }
        let (entered, price) = self.map.enter(from.cell, step)?;
        if WALLS && self.has_moving_walls() {
            self.meet_moving_walls(entered, step, from.tick)?;
        }
        let mut next = State { cell: entered, tick: from.tick + 1, ..from };
        if FIXTURES && self.map.fixtures().is_some() {
            next = self.meet_fixtures::<WALLS>(next, step)?;
        }
        Ok((next, price))
    }

    /// What doors, portals and keys make of a walker whose `step` has just entered a cell.
    #[inline(always)]
    fn meet_fixtures<const WALLS: bool>(
        &self,
        State { cell: entered, tick, keys, mode }: State,
        step: Move,
    ) -> Result<State, Violation> {
        let cell = self.map.land(entered, step, keys)?;
        if WALLS && cell != entered && self.is_covered(cell, tick) {
            return Err(Violation::FarEndCovered(entered, cell));
        }
        Ok(State { cell, tick, keys: keys | self.map.fixture(cell).gives, mode })
    }

    /// Whether the moving walls let `step`, made at `tick`, enter `cell`.
    #[inline(always)]
    pub(crate) fn meet_moving_walls(
        &self,
        cell: Cell,
        step: Move,
        tick: u64,
    ) -> Result<(), Violation> {
        let (mut is_blocked, mut is_covered) = (false, false);
        self.for_each_blocker(cell, step, tick, |_, is_arriving| {
            (is_blocked, is_covered) = (true, is_covered | is_arriving);
        });
        match self.turn_order() {
            _ if !is_blocked => Ok(()),
            _ if is_covered => Err(Violation::MovingWall(cell)),
            TurnOrder::WalkerFirst => Err(Violation::WallNotYetGone(cell)),
            _ => Err(Violation::Swap(cell)),
        }
    }

    /// Calls `visit` with each group that keeps `step`, made at `tick`, from entering `cell`, and
    /// with whether it is [arriving](Obstacle::is_arriving).
    #[inline(always)]
    pub(crate) fn for_each_blocker(
        &self,
        cell: Cell,
        step: Move,
        tick: u64,
        mut visit: impl FnMut(usize, bool),
    ) {
        self.walls().for_each_near(
            cell,
            (tick, tick + 1),
            #[inline(always)]
            |number, group| {
                group.for_each_obstacle(
                    tick,
                    self.turn_order(),
                    #[inline(always)]
                    |Obstacle { walls, bars, is_arriving }| {
                        if bars.contains(step) && walls.covers(cell) {
                            visit(number, is_arriving);
                        }
                    },
                );
            },
        );
    }
}

/// Walls on which some of one tick's moves may not end.
pub(crate) struct Obstacle<'a> {
    pub walls: Placement<'a>,
    pub bars: MoveSet,
    /// Whether this is where the walls will be once the move is over, or where they are now.
    pub is_arriving: bool,
}

impl WallGroup {
    /// Calls `visit` with what this group puts in the way of the moves made at `tick`.
    #[inline(always)]
    pub(crate) fn for_each_obstacle<'a>(
        &'a self,
        tick: u64,
        order: TurnOrder,
        mut visit: impl FnMut(Obstacle<'a>),
    ) {
        if let Some(walls) = self.at(tick + 1) {
            visit(Obstacle { walls, bars: MoveSet::ALL_NINE, is_arriving: true });
        }
        if let Some(walls) = self.at(tick)
            && let bars = order.barred_by(walls.drift)
            && !bars.is_empty()
        {
            visit(Obstacle { walls, bars, is_arriving: false });
        }
    }
}
