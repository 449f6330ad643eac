//! A fleet's plan as a table, as JSON, and tick by tick.

use std::io::{self, Write};

use mazeway::proto::{FleetStatus, SolveFleetResponse};
use serde::Serialize;

use super::counted;
use super::json::{RouteObject, write_line};
use super::table::route_in_initials;
use crate::input::About;
use crate::unit::{Number, Unit};

/// The most by which the plan can be dearer than the best, as a percentage that is rounded up.
fn gap(plan: &SolveFleetResponse) -> String {
    match (plan.cost().saturating_sub(plan.lower_bound()), plan.lower_bound()) {
        (0, _) => "0%".to_owned(),
        (_, 0) => "∞".to_owned(),
        (excess, bound) => format!("{:.1}%", (1000.0 * excess as f64 / bound as f64).ceil() / 10.0),
    }
}

pub fn in_words(agents: usize, plan: &SolveFleetResponse, unit: Unit) -> String {
    let Some(cost) = plan.cost else { return format!("impossible: {}", plan.explanation) };
    let [cost, bound] = [cost, plan.lower_bound()].map(|cost| unit.show(cost) + unit.suffix);
    let quality = match plan.status() {
        FleetStatus::Optimal => "the least possible".to_owned(),
        _ => format!("bound {bound}, gap {}", gap(plan)),
    };
    let (agents, ticks) =
        (counted(agents as u64, "agent"), counted(plan.makespan().into(), "tick"));
    format!("{agents} in {ticks}, cost {cost}, {quality}")
}

pub fn table(
    out: &mut Vec<u8>,
    agents: usize,
    plan: &SolveFleetResponse,
    unit: Unit,
    with_routes: bool,
) -> io::Result<()> {
    let status = match plan.status() {
        FleetStatus::Optimal => "optimal",
        FleetStatus::Impossible => "impossible",
        _ => "feasible",
    };
    let figures = plan.cost.map(|cost| {
        [unit.show(cost), unit.show(plan.lower_bound()), gap(plan), plan.makespan().to_string()]
    });
    let [cost, bound, gap, ticks] = figures.unwrap_or_else(|| ["-"; 4].map(str::to_owned));
    writeln!(out, "RESULT      AGENTS       COST      BOUND     GAP   TICKS")?;
    writeln!(out, "{status:10} {agents:7} {cost:>10} {bound:>10} {gap:>7} {ticks:>7}")?;
    for (agent, route) in plan.routes.iter().enumerate().filter(|_| with_routes) {
        writeln!(out, "  agent {agent}: {}", route_in_initials(route))?;
    }
    Ok(())
}

/// Every field is always there; what does not apply is null.
#[derive(Serialize)]
struct PlanObject<'a> {
    file: &'a str,
    status: &'static str,
    cost: Option<u64>,
    lower_bound: Option<u64>,
    makespan: Option<u32>,
    routes: Option<Vec<RouteObject>>,
    explanation: Option<&'a str>,
    scale: Number,
}

pub fn json(out: &mut Vec<u8>, about: &About, plan: &SolveFleetResponse) -> io::Result<()> {
    let frame = about.reading().map(|reading| reading.frame);
    let routes = plan.routes.iter().map(|route| RouteObject::new(route, frame));
    let object = PlanObject {
        file: &about.origin.file(),
        status: plan.status().as_str_name(),
        cost: plan.cost,
        lower_bound: plan.lower_bound,
        makespan: plan.makespan,
        routes: plan.cost.map(|_| routes.collect()),
        explanation: plan.cost.is_none().then_some(&plan.explanation),
        scale: Number(about.unit().scale),
    };
    write_line(out, &object)
}

/// A line such as `3:(x,y),(x,y),` for each tick. An impossible fleet has none.
pub fn ticks(out: &mut Vec<u8>, plan: &SolveFleetResponse) -> io::Result<()> {
    for tick in 0..plan.makespan.map_or(0, |last| last as usize + 1) {
        write!(out, "{tick}:")?;
        for cell in
            plan.routes.iter().filter_map(|route| route.cells.get(tick).or(route.cells.last()))
        {
            write!(out, "({},{}),", cell.column(), cell.row())?;
        }
        writeln!(out)?;
    }
    Ok(())
}
