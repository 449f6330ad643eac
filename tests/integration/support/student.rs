//! A contest solution to both puzzles, which makes the mistake that its argument names.
//! The tests compile it by itself.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

fn impact(input: &str, forgets_phase: bool) -> i64 {
    let numbers: Vec<i64> = input.split_whitespace().map(|word| word.parse().unwrap()).collect();
    let (rows, columns, costs) = (numbers[0], numbers[1], &numbers[6..]);
    let mut visited = vec![[false; 3]; costs.len()];
    let mut heap = BinaryHeap::from([Reverse((0, numbers[2] - 1, numbers[3] - 1, 0))]);
    while let Some(Reverse((cost, row, column, phase))) = heap.pop() {
        if (row + 1, column + 1) == (numbers[4], numbers[5]) {
            return cost;
        }
        let mark =
            &mut visited[(row * columns + column) as usize][if forgets_phase { 0 } else { phase }];
        if std::mem::replace(mark, true) {
            continue;
        }
        for (down, right) in &[(-1, 0), (1, 0), (0, -1), (0, 1)][[0..2, 2..4, 0..4][phase].clone()]
        {
            let (row, column) = (row + down, column + right);
            if (0..rows).contains(&row) && (0..columns).contains(&column) {
                let step = costs[(row * columns + column) as usize];
                heap.extend((step >= 0).then_some(Reverse((
                    cost + step,
                    row,
                    column,
                    (phase + 1) % 3,
                ))));
            }
        }
    }
    -1
}

fn falling(input: &str, cannot_stay: bool) -> i64 {
    let board: Vec<&[u8]> = input.lines().map(str::as_bytes).collect();
    let is_wall = |row: i32, column: i32, tick: i32| {
        row >= tick && board[(row - tick) as usize][column as usize] == b'#'
    };
    let mut reached = BTreeSet::from([(7, 0)]);
    for tick in 0..8 {
        let moves = (0..9).filter(|&step| !(cannot_stay && step == 4));
        let next = moves.flat_map(|step| {
            reached.iter().map(move |(row, column)| (row + step / 3 - 1, column + step % 3 - 1))
        });
        reached = next
            .filter(|(row, column)| (0..8).contains(row) && (0..8).contains(column))
            .filter(|&(row, column)| !is_wall(row, column, tick) && !is_wall(row, column, tick + 1))
            .collect();
    }
    i64::from(!reached.is_empty())
}

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let makes = |mistake| std::env::args().any(|argument| argument == mistake);
    let answer = if input.contains('.') {
        falling(&input, makes("cannot-stay"))
    } else {
        impact(&input, makes("forgets-phase"))
    };
    println!("{answer}");
}
