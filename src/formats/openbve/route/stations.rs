//! A route's stations, which draw nothing but give a camera somewhere to stand.

use serde::Serialize;

use super::commands::Command;
use super::structures::Structures;
use crate::common::spelling;
use crate::scene::{Error, Result};

#[derive(Debug, Serialize)]
pub struct Station {
    pub name: String,
    /// The track position at which it starts.
    pub position: f64,
    /// The track positions at which the front of a train halts.
    pub stops: Vec<f64>,
    /// The readings of its name in each code page, if the file's is not known.
    #[serde(skip)]
    spellings: Vec<String>,
}

pub fn list(commands: &[Command<'_>], structures: &Structures) -> Vec<Station> {
    let mut stations: Vec<Station> = Vec::new();
    for command in commands {
        match command.name.as_str() {
            "track.sta" | "track.station" => {
                let spellings = command.source.candidate_names(command.text(0));
                let name = spellings.first().filter(|name| !name.is_empty()).cloned();
                let name = name.unwrap_or_else(|| format!("Station {}", stations.len() + 1));
                stations.push(Station {
                    name,
                    position: structures.block_start(command.position),
                    stops: Vec::new(),
                    spellings,
                });
            }
            "track.stop" | "track.stoppos" => {
                if let Some(station) = stations.last_mut() {
                    station.stops.push(command.position);
                }
            }
            _ => {}
        }
    }
    stations
}

/// Returns the track position of the first stop of a station, given its name in any letter case or its number from 1.
pub fn position_of(stations: &[Station], wanted: &str) -> Result<f64> {
    let lower_case = wanted.to_lowercase();
    let has_name = |station: &&Station| {
        station.spellings.iter().chain([&station.name]).any(|name| name.to_lowercase() == lower_case)
    };
    let by_number = || stations.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
    match stations.iter().find(has_name).or_else(by_number) {
        Some(station) => Ok(station.stops.first().copied().unwrap_or(station.position)),
        None if stations.is_empty() => Err(Error::invalid_option("bve.station: the route has no stations")),
        None => Err(spelling::unknown("station", wanted, stations.iter().map(|station| station.name.as_str()))),
    }
}
