//! What a changed map has beyond the map that it began as.

use std::sync::Arc;

use bytes::Bytes;

use super::kept_map::Copies;
use crate::proto::{self, Error, Reason, tile};

/// With several replicas, each last saw the map a few changes ago.
const MOST_ANCESTORS: usize = 16;

#[derive(Default)]
pub(super) struct Changes {
    /// All their tiles, as the head of a request.
    pub tiles: Bytes,
    /// The nearest first, and last the map that it began as.
    pub ancestors: Vec<Ancestor>,
}

/// An earlier state of the map, which a server may hold.
#[derive(Clone)]
pub(super) struct Ancestor {
    pub copies: Arc<Copies>,
    /// How much of [`Changes::tiles`] it has.
    pub length: usize,
}

impl Changes {
    /// These and then `tiles`, which are encoded. `copies` are those of the map that has only these.
    pub fn and(&self, tiles: &[u8], copies: Arc<Copies>) -> Self {
        let mut ancestors = vec![Ancestor { copies, length: self.tiles.len() }];
        ancestors.extend_from_slice(&self.ancestors);
        if ancestors.len() > MOST_ANCESTORS {
            ancestors.remove(MOST_ANCESTORS - 1);
        }
        Self { tiles: [&self.tiles, tiles].concat().into(), ancestors }
    }
}

/// A server would refuse a symbol beside a map's id, and take it beside the whole map.
pub(super) fn check(tiles: &[proto::Tile]) -> Result<(), Error> {
    let names_symbol = |tile: &proto::Tile| {
        !tile.symbols.is_empty() || matches!(tile.portal, Some(tile::Portal::LeadsToSymbol(_)))
    };
    let Some(number) = tiles.iter().position(names_symbol) else { return Ok(()) };
    let problem = "a change to a kept map cannot name a symbol; name cells instead";
    Err(Error::new(Reason::BadMaze, format!("maze.tiles[{number}]: {problem}")))
}
