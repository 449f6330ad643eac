//! The maps of recent requests with `keep_map`, so that these too send a map only once.

use std::sync::{Mutex, PoisonError};

use super::changes;
use super::kept_map::KeptMap;
use crate::proto;

const MOST_MAPS: usize = 256;
const MOST_BYTES: usize = 64 << 20;

/// The most recently used first.
#[derive(Debug, Default)]
pub(super) struct RecentMaps(Mutex<Vec<KeptMap>>);

impl RecentMaps {
    /// Takes the map out of `maze`, if it is to be kept or is named by an id that is known here.
    #[inline]
    pub fn take_map(&self, maze: &mut proto::Maze, keep_map: bool) -> Option<KeptMap> {
        if maze.map_id.is_empty() {
            return keep_map.then(|| self.remember(KeptMap::new(maze.take_map())));
        }
        // With both an id and a map, it is for the server to refuse.
        let is_plain = maze.first_map_field().is_none() && changes::check(&maze.tiles).is_ok();
        let map = self.find(|map| is_plain && map.has_id(&maze.map_id), || None)?;
        maze.map_id.clear();
        Some(map)
    }

    /// `fresh`, or an equal map that is already known.
    pub fn remember(&self, fresh: KeptMap) -> KeptMap {
        self.find(|known| known.is_same(&fresh), || Some(fresh.clone())).unwrap_or(fresh)
    }

    /// Moves the map that is wanted to the front, or else puts `otherwise` there.
    fn find(
        &self,
        is_wanted: impl Fn(&KeptMap) -> bool,
        otherwise: impl FnOnce() -> Option<KeptMap>,
    ) -> Option<KeptMap> {
        let mut maps = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(index) = maps.iter().position(is_wanted) {
            maps[..=index].rotate_right(1);
        } else {
            maps.insert(0, otherwise()?);
            let mut bytes = 0;
            let fitting = maps.iter().take(MOST_MAPS).take_while(|map| {
                bytes += map.bytes();
                bytes <= MOST_BYTES
            });
            let fitting = fitting.count();
            maps.truncate(fitting.max(1));
        }
        Some(maps[0].clone())
    }
}
