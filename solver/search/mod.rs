//! One best-first loop, and what it is put together from: queues, label stores, graphs and heuristics.

mod best_first;
mod bucket_queue;
mod cell_graph;
mod divisor;
mod ends;
mod heuristic;
mod labels;
mod meter;
mod mode_numbers;
mod queue;
mod scratch;
mod state_numbers;
mod trail;
mod uniform;

pub(crate) use self::best_first::{BestFirst, Next, Settled};
pub(crate) use self::bucket_queue::BucketQueue;
pub(crate) use self::cell_graph::{CellGraph, MOST_NODES, Observer, Successor, crop};
pub(crate) use self::divisor::Divisor;
pub(crate) use self::ends::{Ends, first_tick_to_end_on};
pub(crate) use self::heuristic::{Heuristic, Octile, StraightLine};
pub(crate) use self::labels::{Costs, LabelStore, Labels, UNREACHED};
pub use self::meter::SolveError;
pub(crate) use self::meter::{Meter, Overseer, Result};
pub(crate) use self::mode_numbers::ModeNumbers;
pub(crate) use self::queue::{Fifo, Heap, Queue};
pub(crate) use self::scratch::Arrays;
pub use self::scratch::Scratch;
pub(crate) use self::state_numbers::StateNumbers;
pub(crate) use self::trail::Trail;
pub(crate) use self::uniform::UniformPrices;
