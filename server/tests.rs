//! What cannot be provoked from outside: a panic in the solver.
#![cfg(feature = "client")]

use futures_util::{StreamExt, stream};

use super::Embedded;
use super::config::Limits;
use super::state::State;
use crate::client::{Client, ClientError};
use crate::proto::{Reason, SolveRequest};

#[tokio::test]
async fn a_panic_fails_one_maze() {
    let mut state = State::new(Limits::from_env().unwrap()).unwrap();
    state.solve = |maze, detail, scratch, meter| {
        assert_ne!(maze.columns(), 3, "the planted bug");
        crate::solver::queries::solve_in(maze, detail, scratch, meter)
    };
    let service = Embedded::with(state);
    let client = Client::builder().pipe(move || service.connect()).build().unwrap();

    let requests = ["..", "...", "...."].map(|text| SolveRequest::from_text(text).with_id(text));
    let answers: Vec<_> =
        client.solve_batch(stream::iter(requests)).map(Result::unwrap).collect().await;
    let answers = answers.iter().map(|answer| {
        let result = answer.result.as_ref();
        (
            answer.id.as_str(),
            result.map(|response| response.cost).map_err(|error| error.known_reason()),
        )
    });
    let expected =
        [("..", Ok(Some(1))), ("...", Err(Some(Reason::Internal))), ("....", Ok(Some(3)))];
    assert_eq!(answers.collect::<Vec<_>>(), expected);

    let Err(ClientError::Failed(error)) = client.solve(SolveRequest::from_text("...")).await else {
        panic!("the unary call must fail too");
    };
    assert_eq!(error.known_reason(), Some(Reason::Internal));
    assert_eq!(client.solve(SolveRequest::from_text("..")).await.unwrap().cost, Some(1));
}
