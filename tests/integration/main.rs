//! Tests of the library's public API and of the real programs, in one binary to link only once.
//!
//! Those that need programs other than ours are ignored by default; `.ci/run` runs them.

mod access;
mod advice;
mod capacity;
mod cases;
mod changes;
mod commands;
mod contract;
mod counterexample;
mod drawings;
mod editors;
mod failover;
mod fairness;
mod fields;
mod files;
mod fleets;
mod folders;
mod foreign;
mod fuzz;
mod grid_fuzz;
mod haproxy;
mod images;
mod json;
mod kept_trips;
mod large_input;
mod map_cache;
mod matrices;
mod misread;
mod model;
mod names;
mod observability;
mod out_files;
mod pictures;
mod protocol;
mod scenarios;
mod settings;
mod shutdown;
mod support;
mod tables;
mod tiles;
mod time;
mod transport;
mod units;
mod unknown_fields;
mod walkers;
