//! A fleet: the rows of a scenario, a request in JSON, or any map with agents from a list or the flags.

use std::io::BufRead;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mazeway::client::Client;
use mazeway::proto::solve_request::Input;
use mazeway::proto::{self, SolveFleetRequest, SolveRequest};
use mazeway::{Agent, Puzzle, TextFormat};

use super::entry::unreadable;
use super::flags::parse_cell;
use super::{About, Entry, Format, Loader, MazeFlags, Needs, Origin, Take, json, stops};
use crate::exit::CommandError;
use crate::output::counted;

#[derive(Debug, clap::Args)]
pub struct FleetFlags {
    /// Take only the first N agents
    #[arg(long = "agents", value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    count: Option<u32>,
    /// A CSV file with a line for each agent: its start's row and column, then its goal's
    #[arg(long, value_name = "TRIPS.csv", conflicts_with = "agents")]
    trips: Option<PathBuf>,
    /// An agent's start and goal, counting from 0; repeat it for each
    #[arg(long = "agent", value_name = "ROW,COLUMN:ROW,COLUMN", value_parser = parse_agent, conflicts_with = "count")]
    agents: Vec<Agent>,
    /// The map of a scenario [default: the file that it names]
    #[arg(long, value_name = "FILE.map")]
    map: Option<PathBuf>,
    #[command(flatten)]
    maze: MazeFlags,
}

fn parse_agent(text: &str) -> Result<Agent, &'static str> {
    let ends = text
        .split_once(':')
        .and_then(|(start, goal)| parse_cell(start).ok().zip(parse_cell(goal).ok()));
    ends.map(|(start, goal)| Agent::new(start, goal))
        .ok_or("expected a start and a goal, each a row and a column from 0, such as 0,0:3,5")
}

impl FleetFlags {
    pub fn read(
        self,
        path: &Path,
        client: &Client,
    ) -> Result<(About, SolveFleetRequest), CommandError> {
        if self.maze.has_ends() {
            let problem = "a fleet has no one start or goal; give --agent ROW,COLUMN:ROW,COLUMN for each agent";
            return Err(CommandError::Message(problem.to_owned()));
        }
        let loader =
            Loader { map: self.map, ..Loader::new(self.maze, client)? }.needing(Needs::Fleet);
        let (mut entries, count) = (Vec::new(), self.count.map(|count| count as usize));
        let _ = loader.read_file(path, &mut |entry| {
            // Of a scenario, later rows do not matter. Of any other file, a second maze is an error.
            let most = if entry.trip.is_some() { count } else { Some(2) };
            entries.push(entry);
            if Some(entries.len()) == most {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        let (origin, format) =
            (Origin::whole(path), entries.first().and_then(|entry| entry.format.clone()));
        let mut request = request_of(entries, &origin)?;
        let about = About { origin, format };
        if let Some(trips) = &self.trips {
            let map = request.maze.get_or_insert_default();
            let ends = stops::read(&stops::TRIPS, trips, map, about.reading())?;
            request.agents =
                ends.chunks(2).map(|ends| Agent::new(ends[0].cell, ends[1].cell).into()).collect();
        } else if !self.agents.is_empty() {
            request.agents = self.agents.into_iter().map(Into::into).collect();
        }
        let (found, source) = (request.agents.len(), self.trips.as_deref().unwrap_or(path));
        if found == 0 {
            let problem = "this file names no agents; give --trips TRIPS.csv, or --agent ROW,COLUMN:ROW,COLUMN for each";
            return Err(CommandError::about(Origin::whole(source), problem));
        }
        if let Some(count) = count.filter(|&count| count > found) {
            let problem = format!(
                "--agents is {count}, and this file has {}",
                counted(found as u64, "agent")
            );
            return Err(CommandError::about(Origin::whole(source), problem));
        }
        request.agents.truncate(count.unwrap_or(found));
        Ok((about, request))
    }
}

/// `entries` are the rows of a scenario, or else must be one.
fn request_of(entries: Vec<Entry>, file: &Origin) -> Result<SolveFleetRequest, CommandError> {
    let (mut fleet, mut shared_map) = (None::<SolveFleetRequest>, None);
    for Entry { origin, request, format, trip, fleet: in_json, .. } in entries {
        let failed = |error| CommandError::Maze(origin.to_string(), error);
        let mut request = request.map_err(failed)?;
        let Some(trip) = trip else {
            let whole = match in_json {
                Some(whole) => *whole,
                None => SolveFleetRequest::new(map_of(request, format).map_err(failed)?, []),
            };
            if fleet.replace(whole).is_some() {
                return Err(CommandError::about(
                    file,
                    "this file holds several fleets, and this command takes one",
                ));
            }
            continue;
        };
        if !Arc::ptr_eq(shared_map.get_or_insert_with(|| trip.map.clone()), &trip.map) {
            let problem =
                "a fleet has one map, and this row is on another than the first, or on its water";
            return Err(failed(unreadable(problem)));
        }
        let mut agent = proto::Agent::default();
        if let Some(Input::Maze(maze)) = &mut request.input {
            (agent.start, agent.goal) = (maze.start.take(), maze.goals.pop());
        }
        if fleet.is_none() {
            trip.complete(&mut request);
            fleet = Some(SolveFleetRequest::new(map_of(request, None).map_err(failed)?, []));
        }
        fleet.get_or_insert_default().agents.push(agent);
    }
    Ok(fleet.unwrap_or_default())
}

fn map_of(request: SolveRequest, format: Option<Format>) -> Result<proto::Maze, proto::Error> {
    let mut map = proto::Maze::default();
    match request.input {
        Some(Input::Maze(maze)) => map = maze,
        Some(Input::Text(text)) if Puzzle::parse_as(&text, TextFormat::Impact).is_err() => {
            map.drawing = Puzzle::drawing(&text)?;
        }
        _ => return Err(unreadable("this is a contest's puzzle, and no map for a fleet")),
    }
    // An editor's level may mark a start and goals, which are ignored as those of a drawing are.
    if let Some(Format::Map(_)) = format {
        (map.start, map.goals) = (None, Vec::new());
    }
    Ok(map)
}

impl Loader {
    pub(super) fn read_fleets(
        &self,
        origin: &Origin,
        json: impl BufRead,
        take: Take,
    ) -> ControlFlow<()> {
        for found in json::read::<SolveFleetRequest>(json, &self.limit) {
            // The flags are checked as for a trip on the same maze.
            let trip = found.message.clone().map(|fleet| fleet.maze.unwrap_or_default().into());
            let entry = self.entry_of_json(origin.clone(), trip);
            take(Entry { fleet: found.message.ok().map(Box::new), ..entry })?;
        }
        ControlFlow::Continue(())
    }
}
