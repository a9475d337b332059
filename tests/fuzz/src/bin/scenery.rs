#![no_main]

polykiln_fuzz::program!();
