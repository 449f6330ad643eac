//! Scenarios of the Moving AI benchmarks: many trips, on maps that the server is asked to keep.

mod length;

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mazeway::client::KeptMap;
use mazeway::moving_ai::{ScenarioRow, trips};
use mazeway::proto::solve_request::Input;
use mazeway::proto::{self, Reason, SolveRequest};
use prost::Message;

use self::length::{Length, Recorded, Rounding};
use super::flags::MOVE_FLAGS;
use super::prices::Moves;
use super::{Entry, Format, Loader, Origin, Take, moving_ai};
use crate::unit::Unit;

/// A map that the trips of a scenario share.
pub struct SharedMap {
    pub kept: KeptMap,
    map: proto::Maze,
    /// What the rules say of every trip.
    trip: proto::Maze,
    width: usize,
    height: usize,
    unit: Unit,
}

/// What a scenario's row adds to its request, which holds only the trip.
#[derive(Clone)]
pub struct ScenarioTrip {
    pub map: Arc<SharedMap>,
    pub recorded: Recorded,
}

impl ScenarioTrip {
    /// The length to four decimals, or -1.
    pub fn judge_answer(&self, cost: Option<u64>) -> String {
        let Some(cost) = cost else { return "-1".to_owned() };
        let weight = self.map.unit.scale as u64;
        let fraction = (cost % weight * 10_000 + weight / 2) / weight;
        format!("{}.{:04}", cost / weight + fraction / 10_000, fraction % 10_000)
    }

    /// The length of a route of this cost.
    pub fn length(&self, cost: u64) -> f64 {
        self.map.unit.value(cost)
    }

    pub fn map(&self) -> &proto::Maze {
        &self.map.map
    }

    /// Adds the map to the request of this trip.
    pub fn complete(&self, request: &mut SolveRequest) {
        if let Some(Input::Maze(trip)) = &mut request.input {
            trip.merge(&self.map.map.encode_to_vec()[..]).expect("it was just encoded");
        }
    }
}

/// The maps of one scenario, each read once.
struct Maps<'a> {
    loader: &'a Loader,
    folder: &'a Path,
    /// By name, and by whether it is for trips from the water.
    read: HashMap<(&'a str, bool), Result<Arc<SharedMap>, proto::Error>>,
}

impl<'a> Maps<'a> {
    /// The scenario's own path for the map, or else the file of that name beside the scenario.
    fn path(&self, written: &str) -> PathBuf {
        self.loader.map.clone().unwrap_or_else(|| {
            let written = PathBuf::from(written.replace('\\', "/"));
            let beside = self.folder.join(written.file_name().unwrap_or_default());
            let places = [self.folder.join(&written), beside.clone(), written];
            places.into_iter().find(|path| path.is_file()).unwrap_or(beside)
        })
    }

    fn get(&mut self, name: &'a str, is_water: bool) -> Result<Arc<SharedMap>, proto::Error> {
        let key = (if self.loader.map.is_some() { "" } else { name }, is_water);
        if let Some(map) = self.read.get(&key) {
            return map.clone();
        }
        let map = read_map(self.loader, &self.path(name), is_water);
        self.read.entry(key).or_insert(map).clone()
    }

    fn of(&mut self, row: &ScenarioRow<'a>) -> Result<Arc<SharedMap>, proto::Error> {
        let map = self.get(row.map, false)?;
        if (map.width, map.height) != (row.width as usize, row.height as usize) {
            let problem = format!(
                "the scenario is for a map {} wide and {} high, but {} is {} wide and {} high",
                row.width,
                row.height,
                self.path(row.map).display(),
                map.width,
                map.height
            );
            return Err(proto::Error::new(Reason::BadText, problem));
        }
        let start = self.loader.start.unwrap_or(row.start).into();
        if moving_ai::is_water(&map.map, &start) { self.get(row.map, true) } else { Ok(map) }
    }
}

fn read_map(loader: &Loader, path: &Path, is_water: bool) -> Result<Arc<SharedMap>, proto::Error> {
    let moves = loader.moves(Moves::Diagonal);
    let maze =
        loader.read_maze_text(path).and_then(|text| moving_ai::parse(&text, loader.rules(), moves));
    let (mut trip, unit) = maze.map_err(|mut error| {
        let advice = match loader.map {
            None if !path.exists() => "; put it there, or name it with --map",
            _ => "",
        };
        error.message = format!("its map {}: {error}{advice}", path.display());
        error
    })?;
    if is_water {
        moving_ai::keep_to_water(&mut trip);
    }
    let map = trip.take_map();
    Ok(Arc::new(SharedMap {
        kept: KeptMap::new(map.clone()),
        width: map.drawing.first().map_or(0, |row| row.chars().count()),
        height: map.drawing.len(),
        unit,
        map,
        trip,
    }))
}

/// Gives `take` each trip of `text`, which is the scenario at `origin`.
pub fn read(loader: &Loader, origin: &Origin, text: &str, take: Take) -> ControlFlow<()> {
    if let Err(error) = loader.grid.refuse_others("a scenario", &[MOVE_FLAGS]) {
        return take(Entry::new(origin.clone(), Err(error)));
    }
    let rows: Vec<_> = trips(text).collect();
    let sound_rows = || rows.iter().filter_map(|(_, row)| row.as_ref().ok());
    let rounding = Rounding::of(sound_rows().map(Length::of));
    let folder = origin.path.parent().unwrap_or(Path::new(""));
    let mut maps = Maps { loader, folder, read: HashMap::new() };

    if rows.is_empty() {
        return take(Entry::unreadable(origin.clone(), "this scenario holds no trip"));
    }
    // One error says as much as the same error for each of ten thousand rows.
    let mut errors = sound_rows().map(|row| maps.of(row).err());
    if let Some(Some(first)) = errors.next()
        && errors.all(|error| error.as_ref() == Some(&first))
    {
        return take(Entry::new(origin.clone(), Err(first)));
    }

    for (index, (line, row)) in rows.iter().enumerate() {
        let origin = Origin { index, line: Some(*line), is_one_of_many: true, ..origin.clone() };
        let mut entry =
            match row.clone().map_err(Into::into).and_then(|row| Ok((row, maps.of(&row)?))) {
                Ok((row, map)) => trip(loader, origin, &row, map, rounding),
                Err(error) => Entry::new(origin, Err(error)),
            };
        (entry.bytes, entry.has_more) = (text.len() / rows.len(), index + 1 < rows.len());
        take(entry)?;
    }
    ControlFlow::Continue(())
}

fn trip(
    loader: &Loader,
    origin: Origin,
    row: &ScenarioRow,
    map: Arc<SharedMap>,
    rounding: Rounding,
) -> Entry {
    let mut trip = map.trip.clone();
    (trip.start, trip.goals) = (Some(row.start.into()), vec![row.goal.into()]);
    loader.replace_ends(&mut trip);
    let recorded =
        Recorded { length: Length::of(row), rounding, starts_on_goal: row.start == row.goal };
    Entry {
        format: Some(Format::Scenario(map.unit)),
        trip: Some(ScenarioTrip { map, recorded }),
        ..Entry::new(origin, Ok(trip.into()))
    }
}
