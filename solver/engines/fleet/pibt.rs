//! One tick for all agents, by priority inheritance with backtracking (PIBT; Okumura and others, 2019).
//!
//! In order of priority, each agent claims the best vertex that is left. Whoever stands there must
//! then move, and if it cannot, the first tries its next best. Two more rules break ties and
//! deadlocks: hindrance (Okumura and Nagai, 2025) and the swap (Okumura, 2023).

use fastrand::Rng;

use super::distances::Distances;
use super::floor::{Floor, NONE, Vertex};
use crate::solver::search::{Meter, Result};

/// So many agents are prefetched at a time, which is few enough to stay in the cache.
const BATCH: usize = 32;
const WORK_PER_CHOICE: usize = 12;
/// What being in the way of a neighbour adds to a tie-break. Chance adds less.
const HINDRANCE: Choice = 256 << 32;

/// A cost, a tie-break and a vertex, from the highest bits to the lowest. The least is the best.
type Choice = u128;
const NO_CHOICE: Choice = Choice::MAX;

/// An agent that is choosing its move.
struct Chooser {
    agent: usize,
    /// Those that it has not tried.
    choices: [Choice; 5],
    tried: usize,
    /// The agent that it draws after it as it backs out of a corridor.
    follower: Option<usize>,
}

impl Chooser {
    #[inline(always)]
    fn best(&self) -> Choice {
        let [up, down, left, right, stay] = self.choices;
        up.min(down).min(left.min(right)).min(stay)
    }

    #[inline(always)]
    fn try_next(&mut self) -> Option<Vertex> {
        let best = self.best();
        for choice in &mut self.choices {
            *choice = if *choice as Vertex == best as Vertex { NO_CHOICE } else { *choice };
        }
        self.tried += 1;
        (best != NO_CHOICE).then_some(best as Vertex)
    }
}

/// What lies ahead of an agent that has just entered a vertex.
enum Ahead {
    DeadEnd,
    Corridor(Vertex),
    Junction,
}

pub(super) struct Pibt<'a, 'f> {
    floor: &'a Floor,
    distances: &'a mut Distances<'f>,
    rng: &'a mut Rng,
    /// For each agent, where it is and where it goes.
    now: Vec<Vertex>,
    next: Vec<Vertex>,
    /// For each vertex, the agent that is on it and the one that goes there.
    occupants: Vec<u32>,
    claimants: Vec<u32>,
    /// Each pushes the one after it. A chain can be as long as the fleet, so this is no recursion.
    chain: Vec<Chooser>,
}

impl<'a, 'f> Pibt<'a, 'f> {
    pub fn new(
        floor: &'a Floor,
        distances: &'a mut Distances<'f>,
        rng: &'a mut Rng,
        meter: &mut Meter,
    ) -> Result<Self> {
        let (now, next) = (Vec::new(), meter.filled(NONE, floor.agents().len())?);
        let occupants = meter.filled(NONE, floor.vertex_count())?;
        let claimants = meter.filled(NONE, floor.vertex_count())?;
        Ok(Self { floor, distances, rng, now, next, occupants, claimants, chain: Vec::new() })
    }

    /// Begins a tick at which the agents stand on `vertices`.
    pub fn begin(&mut self, vertices: &[Vertex]) {
        for (&now, next) in self.now.iter().zip(&mut self.next) {
            self.occupants[now as usize] = NONE;
            if let Some(claimant) = self.claimants.get_mut(std::mem::replace(next, NONE) as usize) {
                *claimant = NONE;
            }
        }
        vertices.clone_into(&mut self.now);
        for (agent, &vertex) in (0..).zip(vertices) {
            self.occupants[vertex as usize] = agent;
        }
    }

    /// Sends `agent` to `vertex`, unless that collides or loses its goal. Returns whether it did.
    pub fn force(&mut self, agent: usize, vertex: Vertex, meter: &mut Meter) -> Result<bool> {
        let is_allowed =
            self.is_free_for(agent, vertex) && self.distances.get(agent, vertex, meter)?.is_some();
        if is_allowed {
            self.claim(agent, vertex);
        }
        Ok(is_allowed)
    }

    /// Moves the other agents, in `order`. Returns where all stand then, unless one that was forced
    /// has left another no room.
    pub fn finish(&mut self, order: &[u32], meter: &mut Meter) -> Result<Option<&[Vertex]>> {
        meter.spend(order.len())?;
        for (place, agent) in order.iter().map(|&agent| agent as usize).enumerate() {
            if place % BATCH == 0 {
                self.prefetch(&order[place..order.len().min(place + BATCH)]);
            }
            if self.next[agent] != NONE {
                continue;
            }
            let here = self.now[agent];
            if here == self.floor.goal(agent) && self.is_free_for(agent, here) {
                self.claim(agent, here);
            } else if !self.push(agent, meter)? {
                return Ok(None);
            }
        }
        Ok(Some(&self.next))
    }

    /// Brings what `agents` will read into the cache. Choosing is mostly waiting for memory, and a loop
    /// with no choices to make waits for many reads at once.
    fn prefetch(&self, agents: &[u32]) {
        let (floor, mut sum) = (self.floor, 0);
        for agent in agents.iter().map(|&agent| agent as usize) {
            let here = self.now[agent];
            if here != floor.goal(agent) {
                sum ^= self.claimants[here as usize] ^ self.occupants[here as usize];
                for (next, _) in floor.outgoing.padded(here) {
                    sum ^= self.distances.entry(agent, next);
                }
            }
        }
        std::hint::black_box(sum);
    }

    #[inline(always)]
    fn occupant(&self, vertex: Vertex) -> Option<usize> {
        Some(self.occupants[vertex as usize])
            .filter(|&agent| agent != NONE)
            .map(|agent| agent as usize)
    }

    #[inline(always)]
    fn is_free_for(&self, agent: usize, vertex: Vertex) -> bool {
        self.claimants[vertex as usize] == NONE
            && self.occupant(vertex).is_none_or(|other| self.next[other] != self.now[agent])
    }

    #[inline(always)]
    fn claim(&mut self, agent: usize, vertex: Vertex) {
        (self.next[agent], self.claimants[vertex as usize]) = (vertex, agent as u32);
    }

    /// Finds a move for `first`, and for all that it pushes. Returns whether there is one.
    fn push(&mut self, first: usize, meter: &mut Meter) -> Result<bool> {
        let mut chooser = self.chooser(first, meter)?;
        loop {
            let agent = chooser.agent;
            let Some(vertex) = chooser.try_next() else {
                // It stays, and so takes its vertex back from the one that pushed it.
                self.claim(agent, self.now[agent]);
                let Some(pusher) = self.chain.pop() else { return Ok(false) };
                chooser = pusher;
                continue;
            };
            if !self.is_free_for(agent, vertex) {
                continue;
            }
            self.claim(agent, vertex);
            let Some(pushed) = self.occupant(vertex).filter(|&other| self.next[other] == NONE)
            else {
                break;
            };
            let pushed = self.chooser(pushed, meter)?;
            self.chain.push(std::mem::replace(&mut chooser, pushed));
        }
        loop {
            let Chooser { agent, tried, follower, .. } = chooser;
            if let Some(follower) =
                follower.filter(|&follower| tried == 1 && self.next[follower] == NONE)
            {
                self.force(follower, self.now[agent], meter)?;
            }
            let Some(pusher) = self.chain.pop() else { return Ok(true) };
            chooser = pusher;
        }
    }

    /// Ranks the choices of `agent`: by cost, then by how much it would be in the way, then by chance.
    #[inline(always)]
    fn chooser(&mut self, agent: usize, meter: &mut Meter) -> Result<Chooser> {
        meter.spend(WORK_PER_CHOICE)?;
        let (floor, here) = (self.floor, self.now[agent]);
        let [up, down, left, right] = floor.outgoing.padded(here);
        let moves = [up, down, left, right, (here, floor.stay_price(here))];
        let (mut choices, dice) = ([NO_CHOICE; 5], self.rng.u64(..).to_le_bytes());
        for (side, &(vertex, price)) in moves.iter().enumerate() {
            if (vertex != here || side == 4)
                && let Some(distance) = self.distances.get(agent, vertex, meter)?
            {
                // Even a free stay is worse than a move along a cheapest path.
                let cost = distance + self.distances.rounded(price).max(1);
                choices[side] = Choice::from(cost) << 64
                    | Choice::from(dice[side]) << 32
                    | Choice::from(vertex);
            }
        }
        let mut chooser = Chooser { agent, choices, tried: 0, follower: None };
        let is_taken = |(vertex, _)| (vertex != here) & (self.occupants[vertex as usize] != NONE);
        if is_taken(up) | is_taken(down) | is_taken(left) | is_taken(right) | floor.has_exits {
            self.mind_neighbours(&mut chooser, meter)?;
        }
        Ok(chooser)
    }

    #[inline(never)]
    fn mind_neighbours(&mut self, chooser: &mut Chooser, meter: &mut Meter) -> Result<()> {
        let (floor, agent, here) = (self.floor, chooser.agent, self.now[chooser.agent]);
        for choice in chooser.choices.iter_mut().filter(|choice| **choice != NO_CHOICE) {
            // Pushing an agent off its goal makes it pay for all the time that it has rested there.
            let is_resting =
                |other: usize| other != agent && floor.goal(other) == *choice as Vertex;
            *choice += 4
                * HINDRANCE
                * Choice::from(self.occupant(*choice as Vertex).is_some_and(is_resting));
        }
        for (beside, _) in floor.incoming.padded(here) {
            let is_under_way = |&other: &usize| other != agent && beside != floor.goal(other);
            let Some(other) = self.occupant(beside).filter(is_under_way) else { continue };
            for choice in &mut chooser.choices {
                let vertex = *choice as Vertex;
                if ![NONE, beside, here].contains(&vertex) {
                    *choice +=
                        HINDRANCE * Choice::from(self.is_nearer(other, vertex, here, meter)?);
                }
            }
        }
        chooser.follower = self.swap_partner(agent, chooser.best() as Vertex, meter)?;
        if chooser.follower.is_some() {
            // It backs away, so the worst comes first.
            let choices = chooser.choices.iter_mut().filter(|choice| **choice != NO_CHOICE);
            choices.for_each(|choice| *choice ^= NO_CHOICE << 32);
        }
        Ok(())
    }

    /// Whether `vertex` is nearer to the goal of `agent` than `other` is.
    #[inline(always)]
    fn is_nearer(
        &mut self,
        agent: usize,
        vertex: Vertex,
        other: Vertex,
        meter: &mut Meter,
    ) -> Result<bool> {
        let distance = self.distances.get(agent, vertex, meter)?.unwrap_or(u64::MAX);
        Ok(distance < self.distances.get(agent, other, meter)?.unwrap_or(u64::MAX))
    }

    /// The neighbour with which `agent`, bound for `best`, must change places by backing up to a junction.
    fn swap_partner(
        &mut self,
        agent: usize,
        best: Vertex,
        meter: &mut Meter,
    ) -> Result<Option<usize>> {
        let here = self.now[agent];
        if best == here || matches!(self.ahead(here, best), Ahead::Junction) {
            return Ok(None);
        }
        for (beside, _) in self.floor.incoming.of(here) {
            let Some(other) = self.occupant(beside) else { continue };
            let must_swap = if beside == best {
                self.next[other] == NONE && self.pushing_fails(agent, other, here, best, meter)?
            } else {
                // One that follows it into the corridor would have to get past it there.
                self.pushing_fails(other, agent, here, best, meter)?
            };
            if must_swap && self.has_junction_behind(here, best, meter)? {
                return Ok(Some(other));
            }
        }
        Ok(None)
    }

    /// Whether `pusher`, on `back`, would drive `pushed`, on `front`, along a corridor that has no
    /// room to step aside, and leave it wanting to come back.
    fn pushing_fails(
        &mut self,
        pusher: usize,
        pushed: usize,
        mut back: Vertex,
        mut front: Vertex,
        meter: &mut Meter,
    ) -> Result<bool> {
        while self.is_nearer(pusher, front, back, meter)? {
            meter.spend(1)?;
            match self.ahead(back, front) {
                Ahead::Junction => return Ok(false),
                Ahead::DeadEnd => return self.is_nearer(pushed, back, front, meter),
                Ahead::Corridor(next) => (back, front) = (front, next),
            }
        }
        Ok(back == self.floor.goal(pusher) && self.is_nearer(pushed, back, front, meter)?)
    }

    /// Whether an agent on `here` comes to a junction by backing away from `front`.
    fn has_junction_behind(
        &self,
        mut here: Vertex,
        mut front: Vertex,
        meter: &mut Meter,
    ) -> Result<bool> {
        // A corridor may be a ring.
        for _ in 0..self.floor.vertex_count() {
            meter.spend(1)?;
            match self.ahead(front, here) {
                Ahead::Junction => return Ok(true),
                Ahead::DeadEnd => break,
                Ahead::Corridor(next) => (front, here) = (here, next),
            }
        }
        Ok(false)
    }

    /// For an agent that goes from `back` to `front`. A bay in which another rests is no way out.
    fn ahead(&self, back: Vertex, front: Vertex) -> Ahead {
        let floor = self.floor;
        let is_full_bay = |vertex| {
            self.occupant(vertex).is_some_and(|agent| floor.goal(agent) == vertex)
                && floor.outgoing.of(vertex).count() == 1
        };
        let mut ways =
            floor.outgoing.of(front).filter(|&(next, _)| next != back && !is_full_bay(next));
        match (ways.next(), ways.next()) {
            (None, _) => Ahead::DeadEnd,
            (Some((next, _)), None) => Ahead::Corridor(next),
            _ => Ahead::Junction,
        }
    }
}
