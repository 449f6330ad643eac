//! A contraction hierarchy (Geisberger and others, 2008) that stops at a core.
//!
//! Corners are taken out of the graph one by one, for as long as that is cheap. Where a cheapest way
//! between two neighbours may need the corner, a shortcut joins them. A corner keeps the edges that
//! it had when it went, which all lead upward: to corners that went later, or to the core of those
//! that stayed. Between any two corners, some cheapest route then climbs, crosses the core and
//! descends. That holds wherever the work stops, and a missed witness only adds a needless shortcut.

use super::edge::SubgoalEdge;
use crate::solver::search::{BestFirst, Costs, Heap, Meter, Next, SolveError};

/// Corners with at most so many edges go first. Those with more than the last stay in the core.
const DEGREES: [usize; 7] = [2, 3, 4, 6, 9, 14, 24];
/// The next degree is allowed once a round takes out no more than one corner in so many.
const PATIENCE: usize = 32;
/// The corners that one search for witnesses expands.
const WITNESS_REACH: usize = 8;

/// The `via` of an edge that is not a shortcut.
pub(super) const DIRECT: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct Link {
    pub edge: SubgoalEdge,
    /// The corner by which it goes, or [`DIRECT`].
    pub via: u32,
}

pub(super) struct Hierarchy {
    /// For each corner, its edges upward or within the core.
    pub links: Vec<Vec<Link>>,
    pub is_in_core: Vec<bool>,
    prices: [u64; 2],
    /// The longest that a shortcut may be, which keeps the costs of a search within its labels.
    most_moves: usize,
    /// The links removed, less those added. So there are never more links than at first.
    spare_links: usize,
    /// About the number of edges looked at.
    work: usize,
}

impl Hierarchy {
    /// With every corner in the core. `edges` gives those of a corner, sorted by `to`.
    pub fn flat<'a>(
        corners: usize,
        edges: impl Fn(u32) -> &'a [SubgoalEdge],
        prices: [u64; 2],
        most_moves: usize,
        meter: &mut Meter,
    ) -> Result<Self, SolveError> {
        let mut links = meter.filled(Vec::new(), corners)?;
        for (corner, links) in (0..).zip(&mut links) {
            let own = edges(corner);
            meter.spend(1 + own.len() / 2)?;
            meter.reserve((1 + own.len()) * size_of::<Link>())?;
            // A corner that is seen only one way is reached as cheaply through others.
            let is_mutual = |edge: &&SubgoalEdge| {
                edges(edge.to).binary_search_by_key(&corner, |back| back.to).is_ok()
            };
            links.reserve_exact(own.len());
            links.extend(own.iter().filter(is_mutual).map(|&edge| Link { edge, via: DIRECT }));
        }
        let is_in_core = meter.filled(true, corners)?;
        Ok(Self { links, is_in_core, prices, most_moves, spare_links: 0, work: 0 })
    }

    /// Takes out corners in rounds, until no more are worth it or `most_work` is done.
    pub fn contract(&mut self, most_work: usize, meter: &mut Meter) -> Result<(), SolveError> {
        let corners = self.links.len();
        let (mut witnesses, mut shortcuts) = (Witnesses::new(corners, meter)?, Vec::new());
        // The last rounds in which each corner lost a neighbour, and was tried.
        let (mut changed, mut tried) = (meter.filled(0, corners)?, meter.filled(0, corners)?);
        meter.reserve(corners * size_of::<u32>())?;
        let (mut core, mut stage) = (Vec::from_iter(0..corners as u32), 0);
        for round in 1_u32.. {
            let (Some(&degree), before) = (DEGREES.get(stage), core.len()) else { break };
            self.work += before;
            meter.spend(before / 4)?;
            for &corner in &core {
                let (place, work) = (corner as usize, self.work);
                if work > most_work {
                    return Ok(());
                }
                // No two neighbours go in one round, which keeps the hierarchy shallow.
                let is_due = (tried[place]..round).contains(&changed[place]);
                if is_due && self.links[place].len() <= degree {
                    tried[place] = round;
                    if self.find_shortcuts(corner, &mut witnesses, &mut shortcuts, meter)? {
                        self.take_out(corner, &shortcuts, meter)?;
                        for link in &self.links[place] {
                            changed[link.edge.to as usize] = round;
                        }
                    }
                    meter.spend((self.work - work) / 2)?;
                }
            }
            core.retain(|&corner| self.is_in_core[corner as usize]);
            stage += usize::from((before - core.len()) * PATIENCE <= before);
        }
        Ok(())
    }

    /// Lists the `shortcuts` that would stand in for `corner`, each with the corner that it leaves.
    /// False if they are too many or too long.
    fn find_shortcuts(
        &mut self,
        corner: u32,
        witnesses: &mut Witnesses,
        shortcuts: &mut Vec<(u32, SubgoalEdge)>,
        meter: &mut Meter,
    ) -> Result<bool, SolveError> {
        shortcuts.clear();
        let (mut rest, prices) = (&self.links[corner as usize][..], self.prices);
        let most = (3 * rest.len()).min(self.spare_links + rest.len()) / 2;
        while let [Link { edge: first, .. }, others @ ..] = rest
            && let Some(farthest) = others.iter().map(|link| link.edge.cost(prices)).max()
        {
            let limit = first.cost(prices) + farthest;
            self.work += witnesses.search(&self.links, prices, [first.to, corner], limit, meter)?;
            for &Link { edge, .. } in others {
                if witnesses.costs[edge.to as usize] > first.cost(prices) + edge.cost(prices) {
                    let both = first.back_to(corner).followed_by(edge);
                    let Some(both) = both.filter(|both| {
                        both.move_count() <= self.most_moves && shortcuts.len() < most
                    }) else {
                        return Ok(false);
                    };
                    shortcuts.push((first.to, both));
                }
            }
            rest = others;
        }
        Ok(true)
    }

    fn take_out(
        &mut self,
        corner: u32,
        shortcuts: &[(u32, SubgoalEdge)],
        meter: &mut Meter,
    ) -> Result<(), SolveError> {
        self.is_in_core[corner as usize] = false;
        for index in 0..self.links[corner as usize].len() {
            let neighbour = self.links[corner as usize][index].edge.to as usize;
            self.work += self.links[neighbour].len();
            self.links[neighbour].retain(|link| link.edge.to != corner);
            self.spare_links += 1;
        }
        for &(from, edge) in shortcuts {
            for (from, edge) in [(from, edge), (edge.to, edge.back_to(from))] {
                let (links, link) = (&mut self.links[from as usize], Link { edge, via: corner });
                self.work += links.len();
                if let Some(dearer) = links.iter_mut().find(|old| old.edge.to == edge.to) {
                    *dearer = link;
                    continue;
                }
                if links.len() == links.capacity() {
                    meter.reserve(links.len().max(4) * size_of::<Link>())?;
                }
                links.push(link);
                self.spare_links -= 1;
            }
        }
        Ok(())
    }
}

/// Ways round a corner, which make a shortcut through it needless.
struct Witnesses {
    /// Of the ways that the last search found, or `u64::MAX`.
    costs: Vec<u64>,
    reached: Vec<u32>,
    heap: Heap,
}

impl Witnesses {
    fn new(corners: usize, meter: &mut Meter) -> Result<Self, SolveError> {
        let costs = meter.filled(u64::MAX, corners)?;
        Ok(Self { costs, reached: Vec::new(), heap: Heap::default() })
    }

    /// The first steps of Dijkstra's search, for ways that cost at most `limit`. Returns the work.
    fn search(
        &mut self,
        links: &[Vec<Link>],
        prices: [u64; 2],
        [source, avoided]: [u32; 2],
        limit: u64,
        meter: &mut Meter,
    ) -> Result<usize, SolveError> {
        let Self { costs, reached, heap } = self;
        reached.drain(..).for_each(|corner| costs[corner as usize] = u64::MAX);
        reached.extend([source, avoided]);
        // No way improves on a cost of 0, so none passes the avoided corner.
        costs[avoided as usize] = 0;
        let (mut search, mut expanded, mut work) =
            (BestFirst::new(Costs::new(costs, 0), heap.emptied()), 0, 0);
        search.open(source, 0, 0, 0);
        search.run(0, meter, |search, here, _| {
            let links = &links[here.node as usize];
            for Link { edge, .. } in links {
                let cost = here.cost + edge.cost(prices);
                if cost <= limit && search.offer(edge.to, cost, 0, || 0) {
                    reached.push(edge.to);
                }
            }
            (expanded, work) = (expanded + 1, work + 8 + links.len());
            Ok(if expanded < WITNESS_REACH { Next::Continue } else { Next::Stop })
        })?;
        Ok(work)
    }
}
