//! The hash table of an MPQ archive, which maps names to blocks.
//!
//! The game probes linearly, from a slot that the name gives to the first empty one. A protected map has no empty slot,
//! which would make every lookup visit them all. So the entries are sorted by name instead, and each knows how far back
//! a probe may start and still reach it.

use super::cipher::{HashType, hash_string};

const EMPTY: u32 = u32::MAX;
/// The game ignores the top four bits of a block index.
const BLOCK_INDEX_MASK: u32 = 0x0fff_ffff;

/// A slot of the table, as it is stored.
#[derive(Clone, Copy)]
pub struct HashEntry {
    pub name: [u32; 2],
    /// The locale in the low half, and the platform above it.
    pub locale: u32,
    pub block_index: u32,
}

pub struct HashTable {
    /// The number of slots that the header states. The file may hold fewer, and the rest are then empty.
    slots: usize,
    members: Vec<Member>,
}

struct Member {
    name: [u32; 2],
    slot: u32,
    /// The number of used slots in a row before it.
    reach: u32,
    block: u32,
    is_neutral: bool,
}

impl HashTable {
    /// Indexes the entries whose blocks exist.
    pub fn new(entries: &[HashEntry], slots: usize, exists: impl Fn(usize) -> bool) -> Self {
        let is_used = |entry: &&HashEntry| entry.block_index != EMPTY;
        let mut reach =
            if entries.len() == slots { entries.iter().rev().take_while(is_used).count() as u32 } else { 0 };
        let mut members = Vec::new();
        for (slot, entry) in (0..).zip(entries) {
            let block = entry.block_index & BLOCK_INDEX_MASK;
            if exists(block as usize) {
                members.push(Member {
                    name: entry.name,
                    slot,
                    reach,
                    block,
                    is_neutral: entry.locale & 0xff_ffff == 0,
                });
            }
            reach = if is_used(&entry) { reach + 1 } else { 0 };
        }
        members.sort_by_key(|member| member.name);
        Self { slots, members }
    }

    /// Returns a name's block. Of several, the game takes the last with the neutral locale. Without one, any will do.
    pub fn find(&self, stored_name: &[u8]) -> Option<usize> {
        let name = [HashType::NameA, HashType::NameB].map(|hash_type| hash_string(stored_name, hash_type));
        let first = self.members.partition_point(|member| member.name < name);
        let start = hash_string(stored_name, HashType::TableOffset) as usize & (self.slots - 1);
        let steps = |member: &Member| (member.slot as usize + self.slots - start) % self.slots;
        let matches = self.members[first..].iter().take_while(|member| member.name == name);
        let reached = matches.filter(|member| steps(member) <= member.reach as usize);
        reached.max_by_key(|member| (member.is_neutral, steps(member))).map(|member| member.block as usize)
    }

    pub fn blocks(&self) -> impl Iterator<Item = usize> {
        self.members.iter().map(|member| member.block as usize)
    }
}
