// Each trip updates element i of the unchanged outer %t, so the result must be (1, 1, 1, 9). @main prints it.
// PRINTS: ( 1, 1, 1, 9 )
func.func @f(%t: tensor<4xi32>, %init: tensor<4xi32>, %n: index) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %nine = arith.constant 9 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%x = %init) -> tensor<4xi32> {
    %a = tensor.extract_slice %t[%i] [1] [1] : tensor<4xi32> to tensor<1xi32>
    %b = linalg.fill ins(%nine : i32) outs(%a : tensor<1xi32>) -> tensor<1xi32>
    %y = tensor.insert_slice %b into %t[%i] [1] [1] : tensor<1xi32> into tensor<4xi32>
    scf.yield %y : tensor<4xi32>
  }
  return %r : tensor<4xi32>
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %z = arith.constant 0 : i32
  %ones = arith.constant dense<1> : tensor<4xi32>
  %zeros = arith.constant dense<0> : tensor<4xi32>
  %r = call @f(%ones, %zeros, %c4) : (tensor<4xi32>, tensor<4xi32>, index) -> tensor<4xi32>
  %v = vector.transfer_read %r[%c0], %z {in_bounds = [true]} : tensor<4xi32>, vector<4xi32>
  vector.print %v : vector<4xi32>
  return
}
// -----
// The interface takes each of these writes to replace the whole tensor: one row, and the diagonal.
// PRINTS: ( ( 9, 9 ), ( 3, 4 ) )
// PRINTS: ( ( 9, 2 ), ( 3, 9 ) )
func.func @main() {
  %c0 = arith.constant 0 : index
  %nine = arith.constant 9 : i32
  %nines = arith.constant dense<9> : vector<2xi32>
  %two = arith.constant dense<9> : tensor<2xi32>
  %t = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
  %row = vector.transfer_write %nines, %t[%c0, %c0] {in_bounds = [true]} : vector<2xi32>, tensor<2x2xi32>
  %diagonal = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
      ins(%two : tensor<2xi32>) outs(%t : tensor<2x2xi32>) {
  ^bb0(%x: i32, %y: i32):
    linalg.yield %x : i32
  } -> tensor<2x2xi32>
  %a = vector.transfer_read %row[%c0, %c0], %nine : tensor<2x2xi32>, vector<2x2xi32>
  %b = vector.transfer_read %diagonal[%c0, %c0], %nine : tensor<2x2xi32>, vector<2x2xi32>
  vector.print %a : vector<2x2xi32>
  vector.print %b : vector<2x2xi32>
  return
}
// -----
// A callee returns one new buffer twice, and a constant. Its caller has several blocks, and so goes to One-Shot.
// PRINTS: 5
// PRINTS: 1
// PRINTS: 5
func.func @make(%one: i32) -> (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) {
  %new = tensor.splat %one : tensor<2xi32>
  %constant = arith.constant dense<7> : tensor<2xi32>
  return %new, %new, %constant : tensor<2xi32>, tensor<2xi32>, tensor<2xi32>
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %five = arith.constant 5 : i32
  %r:3 = call @make(%one) : (i32) -> (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>)
  cf.br ^next
^next:
  %first = tensor.insert %five into %r#0[%c0] : tensor<2xi32>
  %third = tensor.insert %five into %r#2[%c0] : tensor<2xi32>
  %a = tensor.extract %first[%c0] : tensor<2xi32>
  %b = tensor.extract %r#1[%c0] : tensor<2xi32>
  %c = tensor.extract %third[%c0] : tensor<2xi32>
  vector.print %a : i32
  vector.print %b : i32
  vector.print %c : i32
  return
}
// -----
// A carry grows from 1 element to 3, so element 2 of it is not beyond what the old value holds.
// PRINTS: 1
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %one = arith.constant 1 : i32
  %five = arith.constant 5 : i32
  %start = tensor.splat %one[%c1] : tensor<?xi32>
  %grown = scf.for %i = %c0 to %c2 step %c1 iter_args(%x = %start) -> tensor<?xi32> {
    %larger = tensor.splat %one[%c3] : tensor<?xi32>
    scf.yield %larger : tensor<?xi32>
  }
  %new = tensor.insert %five into %grown[%c2] : tensor<?xi32>
  %seen = tensor.extract %new[%c2] : tensor<?xi32>
  %at = arith.index_cast %seen : i32 to index
  %two = arith.subi %at, %c3 : index
  %old = tensor.extract %grown[%two] : tensor<?xi32>
  vector.print %old : i32
  return
}
// -----
// A slice goes to a function that takes only row-major buffers.
// OPTIONS: function-boundary-type-conversion=identity-layout-map
// PRINTS: 3
func.func @second(%t: tensor<2xi32>) -> i32 {
  %c1 = arith.constant 1 : index
  %x = tensor.extract %t[%c1] : tensor<2xi32>
  return %x : i32
}
func.func @main() {
  %t = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %odd = tensor.extract_slice %t[0] [2] [2] : tensor<4xi32> to tensor<2xi32>
  %x = call @second(%odd) : (tensor<2xi32>) -> i32
  vector.print %x : i32
  return
}
// -----
// The old half is saved, and the loop and the branch hand that copy on. Neither result may then be written in place.
// PRINTS: ( 1, 2 )
// PRINTS: ( 9, 2 )
// PRINTS: ( 9, 9 )
func.func @f(%t: tensor<4xi32>, %go: i1) -> (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %nine = arith.constant 9 : i32
  %old = tensor.extract_slice %t[0] [2] [1] : tensor<4xi32> to tensor<2xi32>
  %new = tensor.insert %nine into %t[%c1] : tensor<4xi32>
  %x = tensor.extract %new[%c1] : tensor<4xi32>
  %n = arith.index_cast %x : i32 to index
  %looped = scf.for %i = %c0 to %n step %c1 iter_args(%same = %old) -> tensor<2xi32> {
    scf.yield %same : tensor<2xi32>
  }
  %chosen, %y = scf.if %go -> (tensor<2xi32>, i32) {
    scf.yield %old, %x : tensor<2xi32>, i32
  } else {
    scf.yield %old, %nine : tensor<2xi32>, i32
  }
  %a = tensor.insert %x into %looped[%c0] : tensor<2xi32>
  %b = linalg.fill ins(%y : i32) outs(%chosen : tensor<2xi32>) -> tensor<2xi32>
  return %old, %a, %b : tensor<2xi32>, tensor<2xi32>, tensor<2xi32>
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %z = arith.constant 0 : i32
  %go = arith.constant true
  %t = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %r:3 = call @f(%t, %go) : (tensor<4xi32>, i1) -> (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>)
  %v0 = vector.transfer_read %r#0[%c0], %z {in_bounds = [true]} : tensor<2xi32>, vector<2xi32>
  %v1 = vector.transfer_read %r#1[%c0], %z {in_bounds = [true]} : tensor<2xi32>, vector<2xi32>
  %v2 = vector.transfer_read %r#2[%c0], %z {in_bounds = [true]} : tensor<2xi32>, vector<2xi32>
  vector.print %v0 : vector<2xi32>
  vector.print %v1 : vector<2xi32>
  vector.print %v2 : vector<2xi32>
  return
}
// -----
// Two results lie in one saved copy, so the caller may not write one while it needs the other.
// PRINTS: ( 1, 2 )
// PRINTS: ( 7, 2 )
func.func @f(%t: tensor<4xi32>) -> (tensor<2xi32>, tensor<2xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %nine = arith.constant 9 : i32
  %old = tensor.extract_slice %t[0] [2] [1] : tensor<4xi32> to tensor<2xi32>
  %new = tensor.insert %nine into %t[%c1] : tensor<4xi32>
  %x = tensor.extract %new[%c1] : tensor<4xi32>
  %n = arith.index_cast %x : i32 to index
  %looped = scf.for %i = %c0 to %n step %c1 iter_args(%same = %old) -> tensor<2xi32> {
    scf.yield %same : tensor<2xi32>
  }
  return %old, %looped : tensor<2xi32>, tensor<2xi32>
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %seven = arith.constant 7 : i32
  %t = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %r:2 = call @f(%t) : (tensor<4xi32>) -> (tensor<2xi32>, tensor<2xi32>)
  %new = tensor.insert %seven into %r#1[%c0] : tensor<2xi32>
  %v1 = vector.transfer_read %new[%c0], %seven {in_bounds = [true]} : tensor<2xi32>, vector<2xi32>
  %x = vector.extract %v1[0] : i32 from vector<2xi32>
  %v0 = vector.transfer_read %r#0[%c0], %x {in_bounds = [true]} : tensor<2xi32>, vector<2xi32>
  vector.print %v0 : vector<2xi32>
  vector.print %v1 : vector<2xi32>
  return
}
// -----
// One value is yielded twice, so two carries and two results share a buffer.
// PRINTS: ( 19, 20 )
// PRINTS: ( 9, 20 )
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %nine = arith.constant 9 : i32
  %t = arith.constant dense<[1, 2]> : tensor<2xi32>
  %r:2 = scf.for %i = %c0 to %c2 step %c1 iter_args(%x = %t, %y = %t) -> (tensor<2xi32>, tensor<2xi32>) {
    %nines = linalg.fill ins(%nine : i32) outs(%x : tensor<2xi32>) -> tensor<2xi32>
    %sum = linalg.add ins(%nines, %y : tensor<2xi32>, tensor<2xi32>) outs(%nines : tensor<2xi32>) -> tensor<2xi32>
    scf.yield %sum, %sum : tensor<2xi32>, tensor<2xi32>
  }
  %new = tensor.insert %nine into %r#0[%c0] : tensor<2xi32>
  %v0 = vector.transfer_read %new[%c0], %nine {in_bounds = [true]} : tensor<2xi32>, vector<2xi32>
  %pad = vector.extract %v0[0] : i32 from vector<2xi32>
  %v1 = vector.transfer_read %r#1[%c0], %pad {in_bounds = [true]} : tensor<2xi32>, vector<2xi32>
  vector.print %v1 : vector<2xi32>
  vector.print %v0 : vector<2xi32>
  return
}
// -----
// A reshape reads its sizes where it stands, though its copy is made after they have changed.
// PRINTS: 1
// PRINTS: 2
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %t = arith.constant dense<[1, 2, 3, 4]> : tensor<4xindex>
  %sizes = tensor.from_elements %c2, %c2 : tensor<2xindex>
  %square = tensor.reshape %t(%sizes) : (tensor<4xindex>, tensor<2xindex>) -> tensor<?x?xindex>
  %others = tensor.insert %c1 into %sizes[%c1] : tensor<2xindex>
  %one = tensor.extract %others[%c1] : tensor<2xindex>
  vector.print %one : index
  %new = tensor.insert %one into %square[%c0, %c0] : tensor<?x?xindex>
  %width = tensor.dim %new, %c1 : tensor<?x?xindex>
  vector.print %width : index
  return
}
// -----
// MLIR drops the callee's cast, and the caller copies what it returns.
// PRINTS: 9
func.func @forget_size(%t: tensor<2xi32>) -> tensor<?xi32> {
  %r = tensor.cast %t : tensor<2xi32> to tensor<?xi32>
  return %r : tensor<?xi32>
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %nine = arith.constant 9 : i32
  %t = arith.constant dense<[1, 2]> : tensor<2xi32>
  %r = call @forget_size(%t) : (tensor<2xi32>) -> tensor<?xi32>
  %new = tensor.insert %nine into %r[%c0] : tensor<?xi32>
  %x = tensor.extract %new[%c0] : tensor<?xi32>
  vector.print %x : i32
  return
}
// -----
// A tensor's buffer leaves a callee, and another's a region, as a memref. Later updates must not show there.
// PRINTS: 9
// PRINTS: 9
// PRINTS: 1
// PRINTS: 1
!buffer = memref<2xi32, strided<[?], offset: ?>>
func.func @buffer_of(%t: tensor<2xi32>) -> !buffer {
  %m = bufferization.to_memref %t read_only : !buffer
  return %m : !buffer
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %nine = arith.constant 9 : i32
  %ones = arith.constant dense<1> : tensor<2xi32>
  %t = bufferization.alloc_tensor() copy(%ones) : tensor<2xi32>
  %u = bufferization.alloc_tensor() copy(%ones) : tensor<2xi32>
  %called = call @buffer_of(%t) : (tensor<2xi32>) -> !buffer
  %yielded = scf.execute_region -> !buffer {
    %m = bufferization.to_memref %u read_only : !buffer
    scf.yield %m : !buffer
  }
  %new_t = tensor.insert %nine into %t[%c0] : tensor<2xi32>
  %new_u = tensor.insert %nine into %u[%c0] : tensor<2xi32>
  %a = tensor.extract %new_t[%c0] : tensor<2xi32>
  %b = tensor.extract %new_u[%c0] : tensor<2xi32>
  vector.print %a : i32
  vector.print %b : i32
  %c = memref.load %called[%c0] : !buffer
  %d = memref.load %yielded[%c0] : !buffer
  vector.print %c : i32
  vector.print %d : i32
  return
}
