// Five branches each update another tensor, in its place.
// CHECK-COUNT-5: memref.store
func.func @f(%a: tensor<8xf32>, %b: tensor<8xf32>, %c: tensor<8xf32>, %d: tensor<8xf32>, %e: tensor<8xf32>, %v: f32, %i: index) -> tensor<8xf32> {
  %r = scf.index_switch %i -> tensor<8xf32>
  case 0 { %x = tensor.insert %v into %a[%i] : tensor<8xf32> scf.yield %x : tensor<8xf32> }
  case 1 { %x = tensor.insert %v into %b[%i] : tensor<8xf32> scf.yield %x : tensor<8xf32> }
  case 2 { %x = tensor.insert %v into %c[%i] : tensor<8xf32> scf.yield %x : tensor<8xf32> }
  case 3 { %x = tensor.insert %v into %d[%i] : tensor<8xf32> scf.yield %x : tensor<8xf32> }
  default { %x = tensor.insert %v into %e[%i] : tensor<8xf32> scf.yield %x : tensor<8xf32> }
  return %r : tensor<8xf32>
}
// -----
// One branch updates a tensor, and the other a slice of it.
// CHECK-COUNT-2: memref.store
func.func @f(%t: tensor<?xf32>, %v: f32, %i: index, %go: i1) -> tensor<?xf32> {
  %part = tensor.extract_slice %t[%i] [%i] [1] : tensor<?xf32> to tensor<?xf32>
  %r = scf.if %go -> tensor<?xf32> {
    %x = tensor.insert %v into %part[%i] : tensor<?xf32>
    scf.yield %x : tensor<?xf32>
  } else {
    %x = tensor.insert %v into %t[%i] : tensor<?xf32>
    scf.yield %x : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}
// -----
// The first region of a while loop hands on other values than it takes, in another order.
// CHECK-COUNT-2: memref.store
func.func @f(%a: tensor<8xf32>, %b: tensor<4xf32>, %v: f32, %i: index) -> (tensor<4xf32>, tensor<8xf32>) {
  %r:3 = scf.while (%x = %a, %y = %b) : (tensor<8xf32>, tensor<4xf32>) -> (f32, tensor<4xf32>, tensor<8xf32>) {
    %old = tensor.extract %x[%i] : tensor<8xf32>
    %new = tensor.insert %old into %y[%i] : tensor<4xf32>
    %go = arith.cmpf olt, %old, %v : f32
    scf.condition(%go) %old, %new, %x : f32, tensor<4xf32>, tensor<8xf32>
  } do {
  ^bb0(%old: f32, %y: tensor<4xf32>, %x: tensor<8xf32>):
    %more = arith.addf %old, %v : f32
    %new = tensor.insert %more into %x[%i] : tensor<8xf32>
    scf.yield %new, %y : tensor<8xf32>, tensor<4xf32>
  }
  return %r#1, %r#2 : tensor<4xf32>, tensor<8xf32>
}
// -----
// A loop updates a tile, and asks the whole tensor for its size.
// CHECK: memref.store
func.func @f(%t: tensor<?x8xf32>, %v: f32, %n: index) -> tensor<?x8xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %tile = tensor.extract_slice %t[0, 2] [%n, 4] [1, 1] : tensor<?x8xf32> to tensor<?x4xf32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%x = %tile) -> tensor<?x4xf32> {
    %size = tensor.dim %t, %c0 : tensor<?x8xf32>
    %row = arith.remui %i, %size : index
    %y = tensor.insert %v into %x[%row, %c0] : tensor<?x4xf32>
    scf.yield %y : tensor<?x4xf32>
  }
  %whole = tensor.insert_slice %r into %t[0, 2] [%n, 4] [1, 1] : tensor<?x4xf32> into tensor<?x8xf32>
  return %whole : tensor<?x8xf32>
}
// -----
// Threads may not share scratch, as the trips of a loop may.
// CHECK: scf.forall
// CHECK: memref.alloc() {{.*}} memref<4xf32>
func.func @f(%t: tensor<8xf32>, %m: tensor<4x4xf32>, %v: f32) -> tensor<8xf32> {
  %scratch = tensor.empty() : tensor<4xf32>
  %r = scf.forall (%i) = (0) to (8) step (4) shared_outs(%o = %t) -> tensor<8xf32> {
    %x = linalg.fill ins(%v : f32) outs(%scratch : tensor<4xf32>) -> tensor<4xf32>
    %own = tensor.extract_slice %o[%i] [4] [1] : tensor<8xf32> to tensor<4xf32>
    %y = linalg.matvec ins(%m, %x : tensor<4x4xf32>, tensor<4xf32>) outs(%own : tensor<4xf32>) -> tensor<4xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %y into %o[%i] [4] [1] : tensor<4xf32> into tensor<8xf32>
    }
  }
  return %r : tensor<8xf32>
}
// -----
// A loop reads an old row of the tensor that it updates. The row is copied, once.
// CHECK: memref.alloc() {{.*}} memref<64xf32>
// CHECK: memref.copy {{.*}} : memref<64xf32
// CHECK: scf.for
// CHECK: memref.copy {{.*}} : memref<64xf32
func.func @f(%t: tensor<512x64xf32>, %j: index, %n: index) -> tensor<512x64xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %row = tensor.extract_slice %t[%j, 0] [1, 64] [1, 1] : tensor<512x64xf32> to tensor<64xf32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%x = %t) -> tensor<512x64xf32> {
    %y = tensor.insert_slice %row into %x[%i, 0] [1, 64] [1, 1] : tensor<64xf32> into tensor<512x64xf32>
    scf.yield %y : tensor<512x64xf32>
  }
  return %r : tensor<512x64xf32>
}
// -----
// A loop that surely runs, and overwrites its carry, doesn't need what another write replaces.
// CHECK: memref.store
// CHECK: scf.for
func.func @f(%t: tensor<8xf32>, %v: f32, %j: index) -> tensor<8xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %new = tensor.insert %v into %t[%j] : tensor<8xf32>
  %seen = tensor.extract %new[%c0] : tensor<8xf32>
  %r = scf.for %i = %c0 to %c4 step %c1 iter_args(%x = %t) -> tensor<8xf32> {
    %y = linalg.fill ins(%seen : f32) outs(%x : tensor<8xf32>) -> tensor<8xf32>
    scf.yield %y : tensor<8xf32>
  }
  return %r : tensor<8xf32>
}
// -----
// A loop's result is either the tile that it started from, or new. So it is stored back without a detour.
// CHECK: scf.for
// CHECK: memref.alloc(
// CHECK: scf.yield
// CHECK: memref.copy
func.func @f(%t: tensor<?x?xf32>, %n: index, %at: index) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %tile = tensor.extract_slice %t[%at, %at] [%n, %n] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%x = %tile) -> tensor<?x?xf32> {
    %room = tensor.empty(%n, %n) : tensor<?x?xf32>
    %y = linalg.transpose ins(%x : tensor<?x?xf32>) outs(%room : tensor<?x?xf32>) permutation = [1, 0]
    scf.yield %y : tensor<?x?xf32>
  }
  %r = tensor.insert_slice %last into %t[%at, %at] [%n, %n] [1, 1] : tensor<?x?xf32> into tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}
// -----
// A callee that returns its argument or a tensor that it fills doesn't write the argument, which may be a constant.
// CHECK: memref.alloc()
func.func private @either(%t: tensor<4xf32>, %v: f32, %go: i1) -> tensor<4xf32> {
  %r = scf.if %go -> tensor<4xf32> {
    scf.yield %t : tensor<4xf32>
  } else {
    %room = tensor.empty() : tensor<4xf32>
    %new = linalg.fill ins(%v : f32) outs(%room : tensor<4xf32>) -> tensor<4xf32>
    scf.yield %new : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}
func.func @f(%v: f32, %go: i1) -> tensor<4xf32> {
  %ones = arith.constant dense<1.0> : tensor<4xf32>
  %r = call @either(%ones, %v, %go) : (tensor<4xf32>, f32, i1) -> tensor<4xf32>
  return %r : tensor<4xf32>
}
