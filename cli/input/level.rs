//! A maze as the model has it, beside the message that it was made from.

use mazeway::proto::solve_request::Input;
use mazeway::proto::{self, FieldDirection, Reason, SolveRequest};
use mazeway::{Cell, Maze, MazeBuilder, Puzzle, TextFormat};

/// What pictures and advice are made from. The command builds one only after a server has
/// answered its request, so it is within the server's limits.
pub struct Level {
    pub maze: Maze,
    /// It has the drawing's symbols, and a changed copy of it asks a further question.
    pub message: proto::Maze,
}

impl Level {
    pub fn of(request: SolveRequest) -> Result<Self, proto::Error> {
        let (message, _) = message(request.input)?;
        Ok(Self { maze: message.clone().try_into()?, message })
    }

    /// The end that a field does not need is put in the top left corner, and means nothing.
    pub fn of_field(
        request: SolveRequest,
        direction: FieldDirection,
    ) -> Result<Self, proto::Error> {
        let (message, _) = message(request.input)?;
        let builder = MazeBuilder::try_from(message.clone())?;
        let builder = match direction {
            FieldDirection::ToGoals => builder.start((0, 0)),
            _ => builder.goals([(0, 0)]),
        };
        Ok(Self { maze: builder.build()?, message })
    }

    /// Both ends are put in the top left corner, and mean nothing.
    pub fn of_map(message: proto::Maze) -> Result<Self, proto::Error> {
        let builder = MazeBuilder::try_from(message.clone())?;
        Ok(Self { maze: builder.start((0, 0)).goals([(0, 0)]).build()?, message })
    }

    /// Row by row.
    pub fn cells(&self) -> impl Iterator<Item = Cell> + use<> {
        let columns = self.maze.columns();
        (0..self.maze.rows())
            .flat_map(move |row| (0..columns).map(move |column| Cell::new(row, column)))
    }
}

/// Also the format, if it is text.
pub(super) fn message(
    input: Option<Input>,
) -> Result<(proto::Maze, Option<TextFormat>), proto::Error> {
    let text = match input {
        Some(Input::Maze(maze)) => return Ok((maze, None)),
        Some(Input::Text(text)) => text,
        _ => return Err(proto::Error::new(Reason::BadMaze, "the request holds no maze")),
    };
    let (puzzle, mut maze) = (text.parse::<Puzzle>()?, proto::Maze::default());
    match puzzle.format() {
        TextFormat::Drawn => maze.drawing = Puzzle::drawing(&text)?,
        _ => maze = puzzle.maze().into(),
    }
    Ok((maze, Some(puzzle.format())))
}
