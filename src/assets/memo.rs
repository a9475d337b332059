//! Things that are costly to make, kept for other jobs while they fit a budget.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use crate::scene::{Error, Result};

/// What an entry costs besides its value and its key.
const OVERHEAD: usize = 256;

type Cell = Arc<OnceLock<Result<Arc<dyn Any + Send + Sync>>>>;

#[derive(Default)]
struct Slot {
    cell: Cell,
    bytes: usize,
    last_used: u64,
}

#[derive(Default)]
struct State {
    slots: BTreeMap<(TypeId, OsString), Slot>,
    bytes: usize,
    clock: u64,
    /// What was left by the last eviction, and a little more. Above the budget, so much is in use.
    floor: usize,
}

pub struct Memo {
    budget: usize,
    state: Mutex<State>,
}

impl Memo {
    pub fn new(budget: usize) -> Self {
        Self { budget, state: Mutex::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes one `T` for each key, however many threads ask at the same time. `make` also tells its size in bytes.
    pub fn once<T: Send + Sync + 'static>(
        &self,
        key: &OsStr,
        make: impl FnOnce() -> Result<(T, usize)>,
    ) -> Result<Arc<T>> {
        let name = || (TypeId::of::<T>(), key.to_owned());
        let mut made = None;
        let cell = self.state().touch(name());
        let result = cell.get_or_init(|| {
            let own = make();
            made = Some(OVERHEAD + key.len() + own.as_ref().map_or(0, |&(_, bytes)| bytes));
            Ok(Arc::new(own?.0))
        });
        let evicted = made.map(|bytes| self.state().weigh(name(), bytes, self.budget));
        // Freeing is slow, and needs no lock.
        drop(evicted);
        result.clone()?.downcast().map_err(|_| Error::internal("a shared file changed its type"))
    }
}

impl State {
    fn touch(&mut self, name: (TypeId, OsString)) -> Cell {
        self.clock += 1;
        let slot = self.slots.entry(name).or_default();
        slot.last_used = self.clock;
        Arc::clone(&slot.cell)
    }

    /// Over the budget, what was used longest ago goes. What a job still holds stays, since dropping it would free nothing.
    fn weigh(&mut self, name: (TypeId, OsString), bytes: usize, budget: usize) -> Vec<Slot> {
        self.slots.entry(name).or_default().bytes += bytes;
        self.bytes += bytes;
        if self.bytes <= budget.max(self.floor) {
            return Vec::new();
        }
        let is_idle = |slot: &Slot| {
            Arc::strong_count(&slot.cell) == 1
                && !slot.cell.get().is_some_and(|own| own.as_ref().is_ok_and(|own| Arc::strong_count(own) > 1))
        };
        let idle =
            self.slots.iter().filter(|(_, slot)| is_idle(slot)).map(|(name, slot)| (slot.last_used, name.clone()));
        let mut evicted = Vec::new();
        for name in BTreeMap::from_iter(idle).into_values() {
            let Some(slot) = (self.bytes > budget - budget / 8).then(|| self.slots.remove(&name)).flatten() else {
                break;
            };
            self.bytes -= slot.bytes;
            evicted.push(slot);
        }
        self.floor = self.bytes + self.bytes / 16;
        evicted
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_oldest_and_not_in_use_makes_room() {
        let memo = Memo::new(3_500_000);
        let made = Mutex::new(String::new());
        let get = |key: &str| {
            let make = || {
                made.lock().unwrap().push_str(key);
                Ok(((), 1_000_000))
            };
            memo.once(key.as_ref(), make).unwrap()
        };
        let _held = get("a");
        ["b", "c", "b", "d", "a", "b", "c"].into_iter().for_each(|key| _ = get(key));
        assert_eq!(*made.lock().unwrap(), "abcdc");
    }
}
