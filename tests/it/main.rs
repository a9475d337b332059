//! Tests that drive the binary, or need files. They are one program, which links once.

mod archives;
mod builders;
mod check;
mod corpus_ta;
mod corpus_ta_units;
mod corpus_wc3;
mod corpus_wow;
mod corpus_x;
mod determinism;
mod diff;
mod explain;
mod goldens;
mod m2;
mod plans;
mod reports;
mod support;
mod ta;
mod ta_scripts;
mod ta_view;
mod thumb;
mod turntable;
mod wc3;
mod wmo;
mod x;
