//! A group's cheapest paths, by conflict-based search (Sharon and others, 2015).
//!
//! A node of the tree gives each agent its cheapest path under the constraints on the way from the
//! root. Where two paths collide, it gets two children, which forbid that to one agent or the other.
//! No plan is lost by that, so the cheapest open node is a lower bound. It splits first on conflicts
//! that raise the cost either way, and takes a free way round a conflict in place of a split
//! (Boyarski and others, 2015).

use super::attempt::{Attempt, Draft, Finding};
use super::conflicts::{Branch, Conflict, Constraint, conflicts_of};
use crate::solver::engines::fleet::distances::Distances;
use crate::solver::engines::fleet::floor::Path;
use crate::solver::search::{
    BestFirst, Heap, LabelStore, Labels, Meter, Next, Queue, Result, SolveError,
};

/// The most conflicts of a node that are tried out, to choose the one to split on.
const CANDIDATES: usize = 8;

/// It differs from its parent in the path of one agent.
struct Node {
    parent: Option<u32>,
    agent: usize,
    path: Path,
    cost: u64,
    /// `None` where the path is only another of the same cost.
    branch: Option<Branch>,
    /// How many more conflicts within the group the new path has than the old.
    more_conflicts: i64,
}

/// It begins with a chain of nodes that give each agent its first path.
#[derive(Default)]
pub(super) struct Tree {
    nodes: Vec<Node>,
    /// The memory that this tree holds, and the most that any has held, which stays paid for.
    bytes: usize,
    bytes_paid: usize,
}

impl Tree {
    fn add(&mut self, node: Node, meter: &mut Meter) -> Result<u32> {
        // Its label and its place in the queue take about as much again as the node.
        self.bytes += 3 * size_of::<Node>() + size_of_val(&node.path[..]);
        meter.reserve(self.bytes.saturating_sub(self.bytes_paid))?;
        self.bytes_paid = self.bytes_paid.max(self.bytes);
        self.nodes.push(node);
        u32::try_from(self.nodes.len() - 1).or(Err(SolveError::SearchTooLarge))
    }

    /// From `node` up to the root.
    fn lineage(&self, node: u32) -> impl Iterator<Item = &Node> {
        let at = |node: u32| &self.nodes[node as usize];
        std::iter::successors(Some(at(node)), move |node| node.parent.map(at))
    }

    fn constraints(&self, node: u32, agent: usize) -> Vec<Constraint> {
        let branches = self.lineage(node).filter_map(|node| node.branch);
        let all =
            branches.flat_map(|branch| [Some((branch.agent, branch.constraint)), branch.given]);
        all.flatten().filter(|each| each.0 == agent).map(|each| each.1).collect()
    }
}

struct Splitter<'a, 'f> {
    agents: &'a [usize],
    tree: &'a mut Tree,
    /// It holds the paths of the node at hand.
    draft: &'a mut Draft,
    distances: &'a mut Distances<'f>,
}

impl Splitter<'_, '_> {
    /// Puts the paths of `node` in the draft, and returns their costs.
    fn load(&mut self, node: u32, meter: &mut Meter) -> Result<Vec<u64>> {
        let mut costs = Vec::new();
        for &agent in self.agents {
            let newest = self.tree.lineage(node).find(|node| node.agent == agent);
            let newest = newest.ok_or(SolveError::FailedReplay)?;
            self.draft.replace(agent, &newest.path, meter)?;
            costs.push(newest.cost);
        }
        Ok(costs)
    }

    /// The conflicts that `agent` would have within the group on `path`.
    fn conflicts(&self, agent: usize, path: &Path, meter: &mut Meter) -> Result<Vec<Conflict>> {
        let mut conflicts = conflicts_of(agent, path, &self.draft.timetable, meter)?;
        conflicts.retain(|conflict| self.agents.contains(&conflict.other));
        Ok(conflicts)
    }

    /// Each conflict within the group once.
    fn all_conflicts(&self, meter: &mut Meter) -> Result<Vec<Conflict>> {
        let mut all = Vec::new();
        for &agent in self.agents {
            let own = self.conflicts(agent, &self.draft.paths[agent], meter)?;
            all.extend(own.into_iter().filter(|conflict| agent < conflict.other));
        }
        Ok(all)
    }

    /// The child of `parent` on `branch` and how much more it costs, unless its agent has no path.
    fn child(
        &mut self,
        parent: u32,
        branch: Branch,
        meter: &mut Meter,
    ) -> Result<Option<(Node, u64)>> {
        let agent = branch.agent;
        let mut constraints = self.tree.constraints(parent, agent);
        constraints.push(branch.constraint);
        let Some((path, cost)) = self.draft.find(agent, &constraints, self.distances, meter)?
        else {
            return Ok(None);
        };
        let old = &self.draft.paths[agent];
        let more_conflicts = self.conflicts(agent, &path, meter)?.len() as i64
            - self.conflicts(agent, old, meter)?.len() as i64;
        let rise = cost - self.distances.floor.cost_of(old);
        let (parent, branch) = (Some(parent), Some(branch));
        Ok(Some((Node { parent, agent, path, cost, branch, more_conflicts }, rise)))
    }

    /// The children of `node` for the one of `conflicts` that raises the cost most.
    fn split(&mut self, node: u32, conflicts: &[Conflict], meter: &mut Meter) -> Result<Vec<Node>> {
        let mut best = (None, Vec::new());
        for conflict in conflicts.iter().take(CANDIDATES) {
            let (mut children, mut rises) = (Vec::new(), [u64::MAX; 2]);
            for (side, branch) in conflict.branches(&self.draft.paths).into_iter().enumerate() {
                let Some((child, rise)) = self.child(node, branch, meter)? else { continue };
                if rise == 0 && child.more_conflicts < 0 {
                    return Ok(vec![Node { branch: None, ..child }]);
                }
                rises[side] = rise;
                children.push(child);
            }
            rises.sort_unstable();
            if Some(rises) > best.0 {
                best = (Some(rises), children);
            }
        }
        Ok(best.1)
    }
}

/// It leaves the group with any paths in `draft`.
pub(super) fn search(
    attempt: &Attempt,
    draft: &mut Draft,
    tree: &mut Tree,
    distances: &mut Distances,
    meter: &mut Meter,
) -> Result<Finding> {
    let agents = &attempt.group.agents[..];
    tree.nodes.clear();
    tree.bytes = 0;
    let mut root = None;
    for &agent in agents {
        let (cost, path) = (draft.place(agent, distances, meter)?, draft.paths[agent].clone());
        let node = Node { parent: root, agent, path, cost, branch: None, more_conflicts: 0 };
        root = Some(tree.add(node, meter)?);
    }
    let mut splitter = Splitter { agents, tree, draft, distances };
    let mut search = BestFirst::new(Labels::growing(), Heap::default());
    let open =
        |search: &mut BestFirst<Labels<Vec<u64>>, Heap>, node, key, tie, meter: &mut Meter| {
            meter.scoped(|meter| search.labels.grow_to(node as usize + 1, meter))?;
            search.labels.set(node, 0, 0);
            search.queue.push(key, tie, node);
            Ok(())
        };
    open(&mut search, root.unwrap_or(0), attempt.group.bound, 0, meter)?;

    let mut finding = Finding::AtLeast(attempt.enough);
    search.run(agents.len(), meter, |search, here, meter| {
        if attempt.is_over(meter) {
            finding = Finding::AtLeast(here.estimate);
            return Ok(Next::Stop);
        }
        let costs = splitter.load(here.node, meter)?;
        let mut conflicts = splitter.all_conflicts(meter)?;
        if conflicts.is_empty() {
            let paths = agents.iter().map(|&agent| splitter.draft.paths[agent].clone());
            finding = Finding::Cheapest(paths.collect());
            return Ok(Next::Stop);
        }
        let count = conflicts.len() as u64;
        conflicts.sort_by_key(|conflict| (conflict.agent, conflict.other, conflict.tick));
        conflicts.dedup_by_key(|conflict| (conflict.agent, conflict.other));
        for child in splitter.split(here.node, &conflicts, meter)? {
            let cost_of = |(&agent, &cost)| if agent == child.agent { child.cost } else { cost };
            let costs: Vec<u64> = agents.iter().zip(&costs).map(cost_of).collect();
            let bound = attempt.group.bound_given(&costs);
            let count = count.saturating_add_signed(child.more_conflicts);
            if bound < attempt.enough {
                open(search, splitter.tree.add(child, meter)?, bound, count, meter)?;
            }
        }
        Ok(Next::Continue)
    })?;
    Ok(finding)
}
