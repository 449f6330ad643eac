//! The successor function of a walker with a state: whether an action is legal, and where it ends.

use super::compile::{ActionRules, BLOCKED_NUMBER, Mode, Rule, WalkerRules};
use super::description::{Body, Need, Variable};
use crate::solver::model::{Area, Cell, Fixture, Map, Maze, Move, MoveSet, State, Violation};

/// Where an action goes in one of its directions.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Motion {
    /// In rows and columns.
    pub displacement: (i32, i32),
    /// The move with that displacement, or else the direction.
    pub step: Move,
    pub is_jump: bool,
}

impl Motion {
    /// It may wrap to a cell that is in no grid.
    #[inline(always)]
    pub fn from(self, cell: Cell) -> Cell {
        let (down, right) = self.displacement;
        Cell::new(cell.row.wrapping_add_signed(down), cell.column.wrapping_add_signed(right))
    }
}

/// Eighths of a circle, clockwise from up.
fn bearing(direction: Move) -> Option<u8> {
    use Move::*;
    let clockwise = [Up, UpRight, Right, DownRight, Down, DownLeft, Left, UpLeft];
    clockwise.iter().position(|&each| each == direction).map(|eighths| eighths as u8)
}

impl Need {
    fn is_met_by(&self, value: u32) -> bool {
        self.min.is_none_or(|min| value >= min)
            && self.max.is_none_or(|max| value <= max)
            && (self.any_of.is_empty() || self.any_of.binary_search(&value).is_ok())
    }
}

impl Rule {
    /// The first variable whose need is not met.
    fn unmet(&self, mode: &Mode, is_blocked: impl Fn() -> bool) -> Option<u8> {
        let value = |number| {
            if number == BLOCKED_NUMBER { is_blocked().into() } else { mode.values[number] }
        };
        let unmet = self.needs.iter().find(|(number, need)| !need.is_met_by(value(*number)));
        unmet.map(|need| need.0 as u8)
    }
}

impl ActionRules {
    /// The directions to choose from, given those of the `cycle`.
    pub fn directions(&self, cycle: MoveSet) -> MoveSet {
        if self.moves.is_empty() { cycle } else { self.moves }
    }

    pub fn motion(&self, direction: Move) -> Motion {
        let (down, right) = direction.delta();
        let displacement =
            (self.ahead * down + self.aside * right, self.ahead * right - self.aside * down);
        let step = Move::ALL.into_iter().find(|step| step.delta() == displacement);
        Motion { displacement, step: step.unwrap_or(direction), is_jump: step.is_none() }
    }

    pub fn may_leave(&self, fixture: &Fixture) -> bool {
        self.on_kinds.as_ref().is_none_or(|kinds| kinds.binary_search(&fixture.kind).is_ok())
    }

    pub fn may_land_on(&self, fixture: &Fixture) -> bool {
        self.onto_kinds.as_ref().is_none_or(|kinds| kinds.binary_search(&fixture.kind).is_ok())
    }
}

impl WalkerRules {
    pub fn first_mode(&self) -> Mode {
        let start = |number: usize| self.variables.get(number).map_or(0, |variable| variable.start);
        Mode {
            heading: self.draft.start_heading.unwrap_or(Move::Stay),
            values: std::array::from_fn(start),
        }
    }

    /// The name of the variable of this `number`.
    pub fn variable_name(&self, number: u8) -> &str {
        self.draft.walker.variables.keys().nth(number.into()).map_or("blocked", String::as_str)
    }

    /// What `action` asks of the mode, and makes of it, before it comes to any cell.
    pub fn begin(
        &self,
        mode: &Mode,
        action: &ActionRules,
        direction: Move,
        is_blocked: impl Fn() -> bool,
    ) -> Result<Mode, Violation> {
        let turn = |heading| bearing(direction).map_or(0, |bearing| (8 + bearing - heading) % 8);
        if bearing(mode.heading).is_some_and(|heading| action.turns >> turn(heading) & 1 == 0) {
            return Err(Violation::Turn(mode.heading));
        }
        if let Some(variable) = action.rule.unmet(mode, is_blocked) {
            return Err(Violation::ActionNeeds(variable));
        }
        let heading = if direction == Move::Stay { mode.heading } else { direction };
        self.changed(Mode { heading, ..*mode }, &action.rule, &action.rule)
    }

    fn changed(&self, mut mode: Mode, setter: &Rule, adder: &Rule) -> Result<Mode, Violation> {
        setter.sets.iter().for_each(|&(number, value)| mode.values[number] = value);
        for &(number, amount) in &adder.adds {
            let Variable { max, wraps, .. } = self.variables[number];
            let sum = i64::from(mode.values[number]) + i64::from(amount);
            if !wraps && !(0..=max.into()).contains(&sum) {
                return Err(Violation::OutOfRange(number as u8));
            }
            mode.values[number] = sum.rem_euclid(i64::from(max) + 1) as u32;
        }
        Ok(mode)
    }

    /// The first variable that keeps a walker off a cell with this `fixture`.
    pub fn unmet_on(&self, mode: &Mode, fixture: &Fixture) -> Option<u8> {
        self.tiles[fixture.effects[0] as usize].unmet(mode, || false)
    }

    /// What a cell with this `fixture` makes of a walker that comes to it.
    pub fn arrive(&self, mode: Mode, fixture: &Fixture) -> Result<Mode, Violation> {
        let [_, setter, adder] = fixture.effects.map(|rule| &self.tiles[rule as usize]);
        self.changed(mode, setter, adder)
    }

    /// Whether the goal's headings and needs hold.
    pub fn may_end(&self, mode: &Mode, is_blocked: impl Fn() -> bool) -> bool {
        let headings = self.draft.goal_headings;
        (headings.is_empty() || mode.heading == Move::Stay || headings.contains(mode.heading))
            && self.goal.unmet(mode, is_blocked).is_none()
    }
}

impl Map {
    /// The cells of `body` around `cell`, if all are in the grid and none is a fixed wall.
    pub(crate) fn room_for(&self, body: Body, cell: Cell) -> Result<Area, Violation> {
        let area = self.contains(cell).then(|| body.around(cell, self.grid()));
        let whole = area.filter(|area| area.cell_count() == body.cell_count());
        let area = whole.ok_or(Violation::LeavesGrid)?;
        match area.cells().find(|&cell| self.cost(cell).is_none()) {
            Some(wall) if wall == cell => Err(Violation::FixedWall(wall)),
            Some(wall) => Err(Violation::BodyOnWall(wall)),
            None => Ok(area),
        }
    }
}

impl Maze {
    /// The cells of `body` around the cell of `state`, if it fits there.
    fn fit(
        &self,
        walker: &WalkerRules,
        body: Body,
        state: State,
        mode: &Mode,
    ) -> Result<Area, Violation> {
        let (map, area) = (self.map(), self.map().room_for(body, state.cell)?);
        for cell in area.cells().take_while(|_| map.fixtures().is_some()) {
            if map.is_locked(cell, state.keys) {
                return Err(Violation::Locked(cell));
            } else if let Some(variable) = walker.unmet_on(mode, map.fixture(cell)) {
                return Err(Violation::CellNeeds(cell, variable));
            }
        }
        Ok(area)
    }

    /// Whether the goal's headings and needs hold. The usual walker has no `mode`.
    #[inline]
    pub(crate) fn may_end_in(&self, state: State, mode: Option<&Mode>) -> bool {
        let Some((mode, walker)) = mode.zip(self.walker_rules()) else { return true };
        walker.may_end(mode, || self.is_blocked(walker, state, mode))
    }

    /// The variable `blocked`.
    fn is_blocked(&self, walker: &WalkerRules, state: State, mode: &Mode) -> bool {
        let ahead = State { cell: state.cell.after(mode.heading), ..state };
        mode.heading == Move::Stay || self.fit(walker, walker.body(), ahead, mode).is_err()
    }

    /// The state and the mode to which `action` in `direction` leads, and what it pays.
    pub(crate) fn act(
        &self,
        walker: &WalkerRules,
        (from, mode): (State, &Mode),
        action: &ActionRules,
        direction: Move,
    ) -> Result<(State, Mode, u32), Violation> {
        let (map, motion @ Motion { step, is_jump, .. }) = (self.map(), action.motion(direction));
        let allowed = action.directions(self.moves_at(from.tick));
        if !allowed.contains(direction) {
            return Err(if action.moves.is_empty() {
                Violation::NotInCycle(allowed)
            } else {
                Violation::NotInAction(allowed)
            });
        } else if !action.may_leave(map.fixture(from.cell)) {
            return Err(Violation::LeavesWrongKind(from.cell));
        }
        map.check_exit(from.cell, step)?;
        let mut mode =
            walker.begin(mode, action, direction, || self.is_blocked(walker, from, mode))?;

        let entered = motion.from(from.cell);
        let mut next = State { cell: entered, tick: from.tick + 1, ..from };
        let body = self.fit(walker, action.body, next, &mode)?;
        if !action.may_land_on(map.fixture(entered)) {
            return Err(Violation::LandsOnWrongKind(entered));
        }
        if self.has_moving_walls() {
            // A jump meets nothing head-on, and neither does a stay.
            let step = if is_jump { Move::Stay } else { step };
            body.cells().try_for_each(|cell| self.meet_moving_walls(cell, step, from.tick))?;
        }
        if !is_jump {
            map.check_corners(from.cell, step, |side| map.room_for(action.body, side).is_ok())?;
        }
        let price = action.extra_cost
            + action.weight * map.price(from.cell, step, map.cost(entered).unwrap_or(0));

        if step != Move::Stay {
            mode = walker.arrive(mode, map.fixture(entered))?;
            if let Some(far_end) = map.portal(entered).filter(|&far_end| far_end != entered) {
                next.cell = far_end;
                let body = self.fit(walker, action.body, next, &mode)?;
                if let Some(cell) = body.cells().find(|&cell| self.is_covered(cell, next.tick)) {
                    return Err(Violation::FarEndCovered(entered, cell));
                }
                mode = walker.arrive(mode, map.fixture(far_end))?;
            }
        }
        next.keys |= map.fixture(next.cell).gives;
        Ok((next, mode, price))
    }
}
