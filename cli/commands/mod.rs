//! The commands. Each has its flags, its help and its work in a file of its own.

mod check;
mod completions;
mod convert;
mod draw;
mod field;
mod fleet;
mod generate;
mod matrix;
mod solve;
mod test;

use crate::exit::CommandError;
use crate::output::Screen;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    Solve(solve::Flags),
    Test(test::Flags),
    Check(check::Flags),
    Draw(draw::Flags),
    Field(field::Flags),
    Matrix(matrix::Flags),
    Fleet(fleet::Flags),
    Convert(convert::Flags),
    Generate(generate::Flags),
    Completions(completions::Flags),
}

impl Command {
    pub async fn run(self, screen: &mut Screen) -> Result<(), CommandError> {
        match self {
            Self::Solve(flags) => solve::run(flags, screen).await,
            Self::Test(flags) => test::run(flags, screen).await,
            Self::Check(flags) => check::run(flags, screen).await,
            Self::Draw(flags) => draw::run(flags, screen).await,
            Self::Field(flags) => field::run(flags, screen).await,
            Self::Matrix(flags) => matrix::run(flags, screen).await,
            Self::Fleet(flags) => fleet::run(flags, screen).await,
            Self::Convert(flags) => convert::run(flags, screen),
            Self::Generate(flags) => generate::run(&flags, screen),
            Self::Completions(flags) => completions::run(&flags, screen),
        }
    }
}
