//! Lists. A method that takes a lambda is given the lambda's result for every element, as a second list.

use std::cmp::Ordering;

use super::{BOOL, INT, UNIT};
use crate::compare::{Comparer, order, order_fuel};
use crate::machine::write_optional;
use crate::signature::Inline;
use crate::{
    Bound, Call, Effect, Fault, Fuel, Heap, Host, Natives, Scalar, TypeId, TypePattern, Types, Variable, VmContext,
    copy_slots, inner,
};

/// A call whose first argument is a list.
struct List<'a> {
    types: &'a Types,
    heap: &'a mut Heap,
    fuel: &'a mut Fuel,
    /// The arguments, and then the result.
    slots: &'a mut [u64],
    call: Call<'a>,
    list: u64,
    element: TypeId,
    stride: usize,
}

type Done = Result<(), Fault>;

impl List<'_> {
    fn items(&self) -> std::slice::ChunksExact<'_, u64> {
        self.heap.slots(self.list).chunks_exact(self.stride)
    }

    fn len(&self) -> usize {
        self.items().len()
    }

    /// Pays for a pass over the whole list.
    fn walk(&mut self) -> Done {
        self.fuel.burn(self.len() * self.stride)
    }

    fn change(&mut self) -> Result<&mut [u64], Fault> {
        self.heap.slots_mut(self.list)
    }

    /// Gives the list these slots, which are no more than it has.
    fn replace(&mut self, slots: &[u64]) -> Done {
        self.change()?[..slots.len()].copy_from_slice(slots);
        self.heap.truncate(self.list, slots.len())
    }

    /// The argument at `offset`, which must be below `limit`.
    fn index(&self, offset: usize, limit: usize) -> Result<usize, Fault> {
        let index = i64::from_slot(self.slots[offset]);
        usize::try_from(index).ok().filter(|&index| index < limit).ok_or_else(|| Fault::bad_index(index, self.len()))
    }

    fn give(&mut self, slot: impl Scalar) -> Done {
        self.slots[0] = slot.to_slot();
        Ok(())
    }

    fn give_item(&mut self, index: Option<usize>) -> Done {
        let width = self.types.width(self.element);
        let item = index.and_then(|index| self.heap.slots(self.list).chunks_exact(self.stride).nth(index));
        write_optional(&mut self.slots[..=width], item.map(|item| &item[..width]));
        Ok(())
    }

    fn give_index(&mut self, index: Option<usize>) -> Done {
        write_optional(&mut self.slots[..2], index.map(|index| [index as u64]).as_ref().map(|it| &it[..]));
        Ok(())
    }

    fn give_list(&mut self, slots: &[u64]) -> Done {
        self.fuel.burn(slots.len())?;
        self.slots[0] = self.heap.new_object(self.call.import.result, slots)?;
        Ok(())
    }

    /// The index of the first element that equals the second argument.
    fn position(&mut self) -> Result<Option<usize>, Fault> {
        let items = self.heap.slots(self.list).chunks_exact(self.stride);
        let mut comparer = Comparer { types: self.types, heap: self.heap, fuel: self.fuel };
        for (index, item) in items.enumerate() {
            if comparer.equal(self.element, item, &self.slots[1..])? {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    fn remove(&mut self, index: usize) -> Done {
        let (start, stride) = (index * self.stride, self.stride);
        self.fuel.burn((self.len() - index) * stride / 4)?;
        self.change()?.copy_within(start + stride.., start);
        self.heap.truncate(self.list, self.heap.len(self.list) - stride)
    }

    /// The list of the lambda's results, and their type.
    fn results(&mut self) -> Result<(u64, TypeId), Fault> {
        let results = self.slots[1];
        let ty = inner(self.types, self.call.import.params[1]);
        if self.heap.slots(results).len() != self.len() * self.types.stride(ty) {
            return Err(Fault::new("the lambda changed the length of its list"));
        }
        self.walk().map(|()| (results, ty))
    }

    /// The indices for which the lambda gave `wanted`.
    fn chosen(&mut self, wanted: bool) -> Result<impl Iterator<Item = usize>, Fault> {
        let (results, _) = self.results()?;
        let flags = self.heap.slots(results).iter().enumerate();
        Ok(flags.filter(move |&(_, &flag)| flag == u64::from(wanted)).map(|(index, _)| index))
    }

    /// The first index for which the lambda gave `wanted`. The lambda need not have run after that.
    fn first(&mut self, wanted: bool) -> Result<Option<usize>, Fault> {
        let found = self.heap.slots(self.slots[1]).iter().position(|&flag| flag == u64::from(wanted));
        match found.filter(|&index| index < self.len()) {
            Some(index) => self.fuel.burn(index).map(|()| Some(index)),
            None => self.results().map(|_| None),
        }
    }

    fn pick(&self, indices: &[usize]) -> Vec<u64> {
        let slots = self.heap.slots(self.list);
        indices.iter().flat_map(|index| &slots[index * self.stride..][..self.stride]).copied().collect()
    }

    /// The sort keys: the lambda's results, or else the elements. Pays for `passes` comparisons of each.
    fn keys(&mut self, passes: usize) -> Result<(u64, TypeId), Fault> {
        let (keys, ty) = if self.call.import.params.len() > 1 { self.results()? } else { (self.list, self.element) };
        let each = self.heap.slots(keys).chunks_exact(self.types.stride(ty));
        let fuel = each.fold(0, |sum: usize, key| sum.saturating_add(order_fuel(self.types, self.heap, ty, key)));
        self.fuel.burn(fuel.saturating_mul(passes)).map(|()| (keys, ty))
    }

    fn compare(&self, (keys, ty): (u64, TypeId)) -> impl Fn(&usize, &usize) -> Ordering {
        let slots = self.heap.slots(keys);
        let stride = self.types.stride(ty);
        move |a, b| order(self.types, self.heap, ty, &slots[a * stride..], &slots[b * stride..])
    }

    fn sort(&mut self) -> Done {
        let passes = 2 * (self.len().max(1).ilog2() as usize + 1);
        let keys = self.keys(passes)?;
        if keys == (self.list, TypeId::INT) {
            self.change()?.sort_unstable_by_key(|&slot| slot as i64);
            return Ok(());
        }
        let mut indices: Vec<_> = (0..self.len()).collect();
        match (keys.1, self.heap.slots(keys.0)) {
            (TypeId::INT, ints) => indices.sort_by_key(|&index| ints[index] as i64),
            _ => indices.sort_by(self.compare(keys)),
        }
        self.replace(&self.pick(&indices))
    }

    /// Gives the first element whose key is not beaten.
    fn extreme(&mut self, better: Ordering) -> Done {
        let keys = self.keys(1)?;
        let compare = self.compare(keys);
        let best = (0..self.len()).reduce(move |best, next| if compare(&next, &best) == better { next } else { best });
        self.give_item(best)
    }
}

fn method<'a, H: Host>(
    natives: &'a mut Natives<H>,
    (usage, doc): (&str, &str),
    (params, result): (impl Into<Vec<TypePattern>>, TypePattern),
    body: impl Fn(&mut List<'_>) -> Done + Send + Sync + 'static,
) -> &'a mut crate::Signature {
    natives.add_raw(usage, doc, params, result, move |cx: &mut VmContext<'_, H>, call| {
        let types = cx.program.types();
        let machine = &mut *cx.machine;
        let slots = &mut machine.stack[call.at..];
        let element = inner(types, call.import.params[0]);
        let heap = &mut machine.memory.heap;
        let fuel = &mut machine.fuel;
        body(&mut List { types, heap, fuel, list: slots[0], slots, call, element, stride: types.stride(element) })
    })
}

pub(super) fn add_to<H: Host>(natives: &mut Natives<H>) {
    natives.section("Lists");
    add_reading(natives);
    add_changing(natives);
    add_lambdas(natives);
}

const T: TypePattern = TypePattern::T;
const ORDERED: TypePattern = TypePattern::Variable(Variable::T, Bound::Ordered);

fn add_reading<H: Host>(n: &mut Natives<H>) {
    method(n, ("list.len()", "How many elements the list has."), ([T.list()], INT), |it| it.give(it.len() as i64))
        .inline(Inline::Len);
    method(n, ("list.is_empty()", "Whether the list has no elements."), ([T.list()], BOOL), |it| {
        it.give(it.len() == 0)
    })
    .inline(Inline::IsEmpty);
    method(n, ("list.get(index)", "The element at `index`, if there is one."), ([T.list(), INT], T.optional()), |it| {
        it.give_item(it.slots[1].try_into().ok())
    });
    method(n, ("list.first()", "The first element."), ([T.list()], T.optional()), |it| it.give_item(Some(0)));
    method(n, ("list.last()", "The last element."), ([T.list()], T.optional()), |it| {
        it.give_item(it.len().checked_sub(1))
    });
    method(n, ("list.contains(item)", "Whether an element equals `item`."), ([T.list(), T], BOOL), |it| {
        it.position().and_then(|index| it.give(index.is_some()))
    });
    method(
        n,
        ("list.index_of(item)", "The index of the first element that equals `item`."),
        ([T.list(), T], INT.optional()),
        |it| it.position().and_then(|index| it.give_index(index)),
    );
    let range = TypePattern::Range(Box::new(INT));
    method(
        n,
        ("list.slice(range)", "A new list of the elements in `range`. Faults outside the list."),
        ([T.list(), range], T.list()),
        |it| {
            let range = it.slots[1] as i64..it.slots[2] as i64;
            let len = it.len();
            if range.start < 0 || range.start > range.end || range.end > len as i64 {
                return Err(Fault::new(format_args!("{range:?} is out of range: the length is {len}")));
            }
            let slots =
                it.heap.slots(it.list)[range.start as usize * it.stride..range.end as usize * it.stride].to_vec();
            it.give_list(&slots)
        },
    );
    method(n, ("list.reversed()", "A new list of the elements in reverse order."), ([T.list()], T.list()), |it| {
        it.give_list(&it.items().rev().flatten().copied().collect::<Vec<_>>())
    });
    method(n, ("#concat(a, b)", "`a + b`"), ([T.list(), T.list()], T.list()), |it| {
        let slots = [it.heap.slots(it.list), it.heap.slots(it.slots[1])].concat();
        it.give_list(&slots)
    });
    method(n, ("list.min()", "The least element."), ([ORDERED.list()], T.optional()), |it| it.extreme(Ordering::Less));
    method(n, ("list.max()", "The greatest element."), ([ORDERED.list()], T.optional()), |it| {
        it.extreme(Ordering::Greater)
    });
    method(n, ("list.sum()", "The sum of the elements."), ([INT.list()], INT), |it| {
        it.walk()?;
        it.give(it.items().try_fold(0, |sum: i64, item| sum.checked_add(item[0] as i64)).ok_or_else(Fault::overflow)?)
    });
    method(
        n,
        ("list.sum()", "The sum of the elements, added in order."),
        ([f64::PATTERN.list()], f64::PATTERN),
        |it| {
            it.walk()?;
            it.give(it.items().fold(0.0, |sum, item| sum + f64::from_bits(item[0])))
        },
    );
}

fn add_changing<H: Host>(n: &mut Natives<H>) {
    let first = n.signatures().len();
    method(n, ("list.push(item)", "Adds an element at the end."), ([T.list(), T], UNIT), |it| {
        it.heap.extend(it.list, &it.slots[1..=it.stride])
    })
    .inline(Inline::Push);
    method(n, ("list.pop()", "Removes and returns the last element."), ([T.list()], T.optional()), |it| {
        let (last, stride) = (it.len().checked_sub(1), it.stride);
        it.give_item(last)?;
        it.heap.truncate(it.list, last.unwrap_or(0) * stride)
    })
    .inline(Inline::Pop);
    method(
        n,
        ("list.insert(index, item)", "Inserts an element, which then has this index."),
        ([T.list(), INT, T], UNIT),
        |it| {
            let index = it.index(1, it.len() + 1)?;
            it.fuel.burn((it.len() - index) * it.stride / 4)?;
            let start = index * it.stride;
            let stride = it.stride;
            it.heap.extend(it.list, &it.slots[2..][..stride])?;
            it.change().map(|slots| slots[start..].rotate_right(stride))
        },
    );
    method(
        n,
        ("list.remove_at(index)", "Removes and returns the element at `index`. Later ones move down."),
        ([T.list(), INT], T),
        |it| {
            let index = it.index(1, it.len())?;
            copy_slots(it.slots, &it.heap.slots(it.list)[index * it.stride..][..it.stride]);
            it.remove(index)
        },
    );
    let doc = "Removes the first element that equals `item`, and tells whether there was one.";
    method(n, ("list.remove(item)", doc), ([T.list(), T], BOOL), |it| {
        let index = it.position()?;
        index.map_or(Ok(()), |index| it.remove(index))?;
        it.give(index.is_some())
    });
    method(n, ("list.extend(more)", "Adds every element of `more` at the end."), ([T.list(), T.list()], UNIT), |it| {
        let more = it.heap.slots(it.slots[1]).to_vec();
        it.fuel.burn(more.len())?;
        it.heap.extend(it.list, &more)
    });
    method(n, ("list.clear()", "Removes every element."), ([T.list()], UNIT), |it| it.heap.truncate(it.list, 0));
    method(n, ("list.swap(a, b)", "Exchanges the elements at two indices."), ([T.list(), INT, INT], UNIT), |it| {
        let a = it.index(1, it.len())?;
        let b = it.index(2, it.len())?;
        let stride = it.stride;
        it.change().map(|slots| (0..stride).for_each(|at| slots.swap(a * stride + at, b * stride + at)))
    });
    method(n, ("list.reverse()", "Reverses the list in place."), ([T.list()], UNIT), |it| {
        it.walk()?;
        it.replace(&it.items().rev().flatten().copied().collect::<Vec<_>>())
    });
    method(
        n,
        ("list.sort()", "Sorts numbers, strings or tuples in ascending order."),
        ([ORDERED.list()], UNIT),
        |it| it.sort(),
    );
    let doc = "Sorts the elements in ascending order of a key. Elements with equal keys keep their order.";
    method(n, ("list.sort_by(key)", doc), ([T.list(), key()], UNIT), |it| it.sort());
    method(n, ("list.remove_if(test)", "Removes the elements that pass `test`."), ([T.list(), test()], UNIT), |it| {
        let kept: Vec<_> = it.chosen(false)?.collect();
        it.replace(&it.pick(&kept))
    });
    n.mark_from(first, Effect::ChangesReceiver);
}

fn key() -> TypePattern {
    TypePattern::Lambda(Box::new(TypePattern::Variable(Variable::U, Bound::Ordered)))
}

fn test() -> TypePattern {
    TypePattern::Lambda(Box::new(BOOL))
}

fn add_lambdas<H: Host>(n: &mut Natives<H>) {
    let each = TypePattern::Lambda(Box::new(TypePattern::U));
    method(
        n,
        ("list.map(each)", "A new list of the lambda's result for each element."),
        ([T.list(), each], TypePattern::U.list()),
        |it| it.give(it.slots[1] as i64),
    );
    method(
        n,
        ("list.filter(test)", "A new list of the elements that pass `test`."),
        ([T.list(), test()], T.list()),
        |it| {
            let kept: Vec<_> = it.chosen(true)?.collect();
            it.give_list(&it.pick(&kept))
        },
    );
    method(n, ("list.find(test)", "The first element that passes `test`."), ([T.list(), test()], T.optional()), |it| {
        let index = it.first(true)?;
        it.give_item(index)
    });
    method(
        n,
        ("list.find_index(test)", "The index of the first element that passes `test`."),
        ([T.list(), test()], INT.optional()),
        |it| {
            let index = it.first(true)?;
            it.give_index(index)
        },
    );
    method(n, ("list.count(test)", "How many elements pass `test`."), ([T.list(), test()], INT), |it| {
        let count = it.chosen(true)?.count();
        it.give(count as i64)
    });
    method(n, ("list.any(test)", "Whether some element passes `test`."), ([T.list(), test()], BOOL), |it| {
        let any = it.first(true)?.is_some();
        it.give(any)
    });
    method(n, ("list.all(test)", "Whether no element fails `test`."), ([T.list(), test()], BOOL), |it| {
        let all = it.first(false)?.is_none();
        it.give(all)
    });
    method(n, ("list.min_by(key)", "The first element with the least key."), ([T.list(), key()], T.optional()), |it| {
        it.extreme(Ordering::Less)
    });
    method(
        n,
        ("list.max_by(key)", "The first element with the greatest key."),
        ([T.list(), key()], T.optional()),
        |it| it.extreme(Ordering::Greater),
    );
}
