//! A walker's way through a maze, one action at a time, and the trip that is left afterwards.

use super::{Cell, Maze, Mode, Move, State, Violation};

/// Where a walker stands after some moves, and what it carries. [`Maze::walk`] gives the first.
#[derive(Debug, Clone)]
pub struct Walk<'a> {
    maze: &'a Maze,
    pub(crate) state: State,
    /// `None` for the usual walker.
    mode: Option<Mode>,
}

impl Walk<'_> {
    /// Makes the action of this number in `direction`, and returns what that paid. A walker with no
    /// actions of its own has only action 0.
    ///
    /// # Errors
    ///
    /// The rule that it breaks. The walker then stays as it was.
    #[inline]
    pub fn act(&mut self, action: u32, direction: Move) -> Result<u32, Violation> {
        let price;
        match self.maze.walker_rules().zip(self.mode.as_mut()) {
            Some((walker, mode)) => {
                let action = walker.actions.get(action as usize).ok_or(Violation::NoSuchAction)?;
                (self.state, *mode, price) =
                    self.maze.act(walker, (self.state, mode), action, direction)?;
            }
            None if action == 0 => (self.state, price) = self.maze.step(self.state, direction)?,
            None => return Err(Violation::NoSuchAction),
        }
        Ok(price)
    }

    /// The walker as it is, and then after each of `moves` up to the first that is illegal. A move
    /// that has no entry in `actions` is made by action 0.
    pub fn along(self, moves: &[Move], actions: &[u32]) -> impl Iterator<Item = Self> {
        let mut steps = moves.iter().zip(actions.iter().chain(std::iter::repeat(&0)));
        std::iter::successors(Some(self), move |walk| {
            let ((&direction, &action), mut walk) = (steps.next()?, walk.clone());
            walk.act(action, direction).is_ok().then_some(walk)
        })
    }

    /// The walker's own cell.
    pub fn cell(&self) -> Cell {
        self.state.cell
    }

    /// Its heading, if it has one that matters.
    pub fn heading(&self) -> Option<Move> {
        self.mode.map(|mode| mode.heading).filter(|&heading| heading != Move::Stay)
    }

    /// Each variable's name and value, in the order of the names.
    pub fn values(&self) -> impl Iterator<Item = (&str, u32)> {
        let rules = self.maze.walker_rules().into_iter();
        let names = rules.flat_map(|rules| rules.draft.walker.variables.keys());
        names.map(String::as_str).zip(self.mode.into_iter().flat_map(|mode| mode.values))
    }

    /// Whether the goal's headings and needs hold.
    #[inline]
    pub(crate) fn may_end(&self) -> bool {
        self.maze.may_end_in(self.state, self.mode.as_ref())
    }

    /// The same maze from here: it starts on this cell and at this tick, with these keys, this heading
    /// and these values. `None` after the last tick that a maze can start at.
    pub fn rest(&self) -> Option<Maze> {
        let State { cell, tick, keys, .. } = self.state;
        let mut builder = self.maze.to_builder().start(cell).start_tick(tick.try_into().ok()?);
        if let Some((rules, mode)) = self.maze.walker_rules().zip(self.mode) {
            let mut draft = rules.draft.clone();
            for (variable, value) in draft.walker.variables.values_mut().zip(mode.values) {
                variable.start = value;
            }
            draft.start_heading = self.heading();
            builder = builder.walker_draft(draft);
        }
        builder.keys_held(self.maze.map().key_names(keys)).build().ok()
    }
}

impl Maze {
    /// The walker on the start. `None` if the start is blocked.
    pub fn walk(&self) -> Option<Walk<'_>> {
        (!self.is_start_blocked()).then(|| self.walk_from_free_start())
    }

    #[inline]
    pub(crate) fn walk_from_free_start(&self) -> Walk<'_> {
        let mode = self.walker_rules().map(|walker| walker.first_mode());
        Walk { maze: self, state: self.first_state(), mode }
    }

    /// The same maze once `moves` have been made, by the walker's first action: the [rest](Walk::rest)
    /// of the trip. The moves may pass over goals.
    ///
    /// `None` if the start is blocked, if a move is illegal, or if they end after the last tick
    /// that a maze can start at.
    ///
    /// ```
    /// use mazeway::{Cell, Maze, Move};
    ///
    /// let maze = Maze::drawn(["S..G"]).build()?;
    /// let rest = maze.after(&[Move::Right, Move::Right]).expect("both are legal");
    /// assert_eq!((rest.start(), rest.start_tick()), (Cell::new(0, 2), 2));
    /// assert!(maze.after(&[Move::Up]).is_none());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn after(&self, moves: &[Move]) -> Option<Self> {
        self.walk()?.along(moves, &[]).nth(moves.len())?.rest()
    }
}
