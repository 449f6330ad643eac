//! `mazeway draw`.

use std::io::Write;
use std::path::Path;

use mazeway::Maze;

use super::args::Draw;
use super::connect::connect;
use super::flow::Preparation;
use super::picture::{Scene, svg};
use super::screen::Screen;
use super::{Stop, input};

pub async fn run(args: Draw, screen: &mut Screen) -> Result<(), Stop> {
    if let Some(out) = &args.out {
        check_destination(out, &args.maze)
            .map_err(|problem| Stop::about(out.display(), problem))?;
    }
    let (origin, request) = input::read_one(&args.maze)?;
    let maze = Maze::try_from(request.clone()).map_err(|error| Stop::about(&origin, error))?;
    svg::check_size(&maze).map_err(|problem| Stop::about(&origin, problem))?;
    let title = match (request.id.as_str(), args.maze.file_name()) {
        ("", Some(name)) if name != "-" => name.to_string_lossy().into_owned(),
        (id, _) => id.to_owned(),
    };

    let preparation = Preparation {
        wants_route: true,
        time_limit: args.service.time_limit,
        ..Preparation::default()
    };
    let request = preparation.apply(request).map_err(|error| Stop::about(&origin, error))?;
    let response = connect(&args.service)?
        .solve(request)
        .await
        .map_err(|error| Stop::from_call(&origin, error))?;
    let picture = svg::draw(&Scene::new(maze, &response), &title)
        .map_err(|problem| Stop::about(&origin, problem))?;
    match args.out.filter(|path| path.as_os_str() != "-") {
        Some(path) => {
            std::fs::write(&path, picture).map_err(|error| Stop::about(path.display(), error))?;
            screen.summary(&format!("wrote {}", path.display()))
        }
        None => Ok(screen.out().write_all(picture.as_bytes())?),
    }
}

fn check_destination(out: &Path, maze: &Path) -> Result<(), &'static str> {
    let ending = out.extension().unwrap_or_default();
    if ["png", "jpg", "jpeg", "gif", "webp", "pdf"]
        .iter()
        .any(|other| ending.eq_ignore_ascii_case(other))
    {
        return Err("the picture is an SVG, so give it a name that ends in .svg");
    }
    match (out.canonicalize(), maze.canonicalize()) {
        (Ok(out), Ok(maze)) if out == maze && out.is_file() => {
            Err("the picture would replace the maze")
        }
        _ => Ok(()),
    }
}
