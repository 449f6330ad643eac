//! Which node becomes a hub next (Delling, Goldberg, Pajor and Werneck, 2014): the one that lies on the
//! most cheapest ways that pass no hub yet, as far as a sample of trees of such ways can tell.

use std::collections::BinaryHeap;

use crate::solver::search::{Meter, SolveError};

/// The size of a sample, and how many times fewer ways it has left when it is dropped.
const TWIGS_PER_NODE: usize = 16;
const SHRINKAGE: usize = 16;
const NONE: u32 = u32::MAX;

/// A node of a tree of cheapest ways.
#[derive(Clone, Copy)]
pub(super) struct Branch {
    pub node: u32,
    /// Its parent's place in the tree, which is before its own. The root is its own parent.
    pub parent: u32,
    pub weight: u64,
}

/// A node in one tree of the sample. Each field but the first two is a place in the sample.
#[derive(Clone, Copy)]
struct Twig {
    node: u32,
    /// The ways from the root that pass it, or end on it, and pass no hub.
    ways: u32,
    parent: u32,
    first_child: u32,
    next_sibling: u32,
    /// The same node in an earlier tree.
    earlier: u32,
}

/// Trees are added until it is full, and then hubs are taken until few of its ways are left.
pub(super) struct Sample {
    twigs: Vec<Twig>,
    ways_left: usize,
    /// For each node, its latest twig, and the sum of its twigs' worth.
    latest: Vec<u32>,
    scores: Vec<u64>,
    /// The nodes that are no hubs, in a seeded order; and how many are roots in this sample.
    candidates: Vec<u32>,
    roots: usize,
    is_hub: Vec<bool>,
    /// Scores that may have fallen since.
    best: BinaryHeap<(u64, u32)>,
    random: fastrand::Rng,
}

/// The root's neighbours carry most of a tree, so being in many trees must count for more than that.
fn worth(ways: u32) -> u64 {
    (16.0 * (ways as f32).sqrt()) as u64
}

impl Sample {
    pub fn new(nodes: usize, meter: &mut Meter) -> Result<Self, SolveError> {
        meter.reserve(nodes * (size_of::<u32>() + size_of::<(u64, u32)>()))?;
        Ok(Self {
            twigs: Vec::new(),
            ways_left: 0,
            latest: meter.filled(NONE, nodes)?,
            scores: meter.filled(0, nodes)?,
            candidates: (0..nodes as u32).collect(),
            roots: 0,
            is_hub: meter.filled(false, nodes)?,
            best: BinaryHeap::new(),
            random: fastrand::Rng::with_seed(0),
        })
    }

    /// The root of a tree to add. `None` once the sample is full.
    pub fn next_root(&mut self) -> Option<u32> {
        let left = self.candidates.len() - self.roots;
        if left == 0 || self.twigs.len() >= TWIGS_PER_NODE * self.scores.len() {
            self.ways_left = self.twigs.len();
            self.best =
                self.candidates.iter().map(|&node| (self.scores[node as usize], node)).collect();
            return None;
        }
        self.candidates.swap(self.roots, self.roots + self.random.u32(..left as u32) as usize);
        self.roots += 1;
        Some(self.candidates[self.roots - 1])
    }

    pub fn add(&mut self, tree: &[Branch], meter: &mut Meter) -> Result<(), SolveError> {
        meter.make_room(&mut self.twigs, tree.len())?;
        let root = self.twigs.len();
        for (place, &Branch { node, parent, .. }) in (root as u32..).zip(tree) {
            let earlier = std::mem::replace(&mut self.latest[node as usize], place);
            let (parent, next_sibling) = match self.twigs.get_mut(root + parent as usize) {
                Some(own) => (root as u32 + parent, std::mem::replace(&mut own.first_child, place)),
                None => (NONE, NONE),
            };
            self.twigs.push(Twig {
                node,
                ways: 1,
                parent,
                first_child: NONE,
                next_sibling,
                earlier,
            });
        }
        for place in (root..self.twigs.len()).rev() {
            let Twig { node, ways, parent, .. } = self.twigs[place];
            self.scores[node as usize] += worth(ways);
            self.twigs.get_mut(parent as usize).into_iter().for_each(|parent| parent.ways += ways);
        }
        Ok(())
    }

    /// `None` where another sample is needed, or no node is left.
    pub fn next_hub(&mut self, meter: &mut Meter) -> Result<Option<u32>, SolveError> {
        let is_whole = self.roots == self.candidates.len();
        while (is_whole || SHRINKAGE * self.ways_left > self.twigs.len())
            && let Some((score, node)) = self.best.pop()
        {
            if score == self.scores[node as usize] {
                self.is_hub[node as usize] = true;
                meter.spend(self.cut(node))?;
                return Ok(Some(node));
            }
            self.best.push((self.scores[node as usize], node));
        }
        self.candidates.retain(|&node| !self.is_hub[node as usize]);
        self.twigs.clear();
        self.latest.fill(NONE);
        self.scores.fill(0);
        self.roots = 0;
        Ok(None)
    }

    /// Drops the ways that pass `node`, and returns the work.
    fn cut(&mut self, node: u32) -> usize {
        let (mut place, mut below, mut work) = (self.latest[node as usize], Vec::new(), 0);
        while let Some(&Twig { ways, parent, earlier, .. }) = self.twigs.get(place as usize) {
            let mut above = if ways > 0 { parent } else { NONE };
            while let Some(&twig) = self.twigs.get(above as usize) {
                self.set_ways(above, twig.ways - ways);
                (above, work) = (twig.parent, work + 1);
            }
            below.push(place);
            while let Some(place) = below.pop() {
                let Twig { ways, mut first_child, .. } = self.twigs[place as usize];
                self.set_ways(place, 0);
                while let Some(child) = self.twigs.get(first_child as usize).filter(|_| ways > 0) {
                    below.push(std::mem::replace(&mut first_child, child.next_sibling));
                }
            }
            (place, self.ways_left) = (earlier, self.ways_left - ways as usize);
        }
        1 + work / 4
    }

    fn set_ways(&mut self, place: u32, ways: u32) {
        let twig = &mut self.twigs[place as usize];
        self.scores[twig.node as usize] -=
            worth(std::mem::replace(&mut twig.ways, ways)) - worth(ways);
    }
}
