// Rows of an unseen dialect are told apart: row i + 1 is updated from row i, in its place.
// CHECK: toy.map
func.func @f(%t: tensor<8x4xf32>, %i: index) -> tensor<8x4xf32> {
  %c1 = arith.constant 1 : index
  %j = arith.addi %i, %c1 : index
  %from = "toy.row"(%t, %i) : (tensor<8x4xf32>, index) -> tensor<4xf32>
  %to = "toy.row"(%t, %j) : (tensor<8x4xf32>, index) -> tensor<4xf32>
  %new = "toy.map"(%from, %to) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %r = "toy.put"(%t, %j, %new) : (tensor<8x4xf32>, index, tensor<4xf32>) -> tensor<8x4xf32>
  return %r : tensor<8x4xf32>
}
// -----
// Only an element-wise operation may read what it writes.
// CHECK: "toy.map"(%arg0, %arg0)
// CHECK: %[[COPY:.*]] = memref.alloc()
// CHECK: memref.copy
// CHECK: "toy.map"(%arg0, %[[COPY]])
func.func @f(%t: tensor<4xf32>) -> tensor<4xf32> {
  %a = "toy.map"(%t, %t) {elementwise} : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %b = "toy.map"(%a, %a) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %b : tensor<4xf32>
}
// -----
// A region of an unseen operation updates its operand, which is a loop's carry.
// CHECK: "toy.map"(%arg1, %arg0)
// UNLIKE ONE-SHOT
func.func @f(%t: tensor<4xf32>, %u: tensor<4xf32>, %n: index) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%x = %t) -> tensor<4xf32> {
    %y = "toy.scope"(%x) ({
    ^bb0(%inner: tensor<4xf32>):
      %new = "toy.map"(%u, %inner) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
      "toy.yield"(%new) : (tensor<4xf32>) -> ()
    }) : (tensor<4xf32>) -> tensor<4xf32>
    scf.yield %y : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}
// -----
// What has no interface may return a view of its operand, which then must not change.
// UNLIKE ONE-SHOT
// CHECK: "unseen.view"
// CHECK: memref.alloc()
// CHECK: memref.copy
func.func @f(%t: tensor<4xf32>, %v: f32, %i: index) -> (tensor<4xf32>, tensor<4xf32>) {
  %view = "unseen.view"(%t) : (tensor<4xf32>) -> tensor<4xf32>
  %new = tensor.insert %v into %t[%i] : tensor<4xf32>
  return %view, %new : tensor<4xf32>, tensor<4xf32>
}
// -----
// A saved row goes to an unseen region through its operation's operand.
// UNLIKE ONE-SHOT
// CHECK: %[[COPY:.*]] = memref.alloc()
// CHECK: memref.copy
// CHECK: memref.store
// CHECK: memref.load %[[COPY]]
func.func @f(%t: tensor<8x4xindex>, %i: index) -> index {
  %old = "toy.row"(%t, %i) : (tensor<8x4xindex>, index) -> tensor<4xindex>
  %new = tensor.insert %i into %t[%i, %i] : tensor<8x4xindex>
  %c0 = arith.constant 0 : index
  %j = tensor.extract %new[%c0, %i] : tensor<8x4xindex>
  %r = "toy.scope"(%old) ({
  ^bb0(%inner: tensor<4xindex>):
    %x = tensor.extract %inner[%j] : tensor<4xindex>
    "toy.yield"(%x) : (index) -> ()
  }) : (tensor<4xindex>) -> index
  return %r : index
}
