(* A theorem that an arithmetic puzzle has no solution. Check it with: coqc THIS_FILE.v

   You need read only part 1, which says what a solution is, and the statement of `no_solution`
   at the end. Coq checks the rest, and then prints "Closed under the global context", which
   means that the proof assumes nothing. If the file is someone else's, also see that it is the
   usual text up to part 3, since a later notation could change what the statement means. *)

From Coq Require Import Bool Lia List Lqa MSetRBT Permutation QArith QOrderedType SetoidList.
Import ListNotations.
Open Scope Q_scope.

(** * 1. What a solution is *)

(* Q is the rationals. `3#4` is three quarters, and `==` is equality of value. *)
Inductive operator := Add | Sub | Mul | Div.
Inductive expression := Number (x : Q) | Step (o : operator) (a b : expression).

Inductive use_rule := UseAll | UseAny.
Inductive steps_rule := Rational | Integer | Nonnegative | Positive.
Record puzzle :=
  { numbers : list Q; target : Q; use : use_rule; steps : steps_rule; ops : list operator }.

(* Division by zero has no result. *)
Definition result (o : operator) (x y : Q) : option Q :=
  match o with
  | Add => Some (x + y)
  | Sub => Some (x - y)
  | Mul => Some (x * y)
  | Div => if Qeq_bool y 0 then None else Some (x / y)
  end.

(* What a step may give. *)
Definition whole (v : Q) : Prop := exists n : Z, v == n#1.
Definition allowed (rule : steps_rule) (v : Q) : Prop :=
  match rule with
  | Rational => True
  | Integer => whole v
  | Nonnegative => whole v /\ 0 <= v
  | Positive => whole v /\ 0 < v
  end.

(* An expression has a value if each of its steps obeys the rules. A number is not a step. *)
Inductive has_value (p : puzzle) : expression -> Q -> Prop :=
  | number_value x : has_value p (Number x) x
  | step_value o a b x y v :
      has_value p a x -> has_value p b y -> result o x y = Some v ->
      In o (ops p) -> allowed (steps p) v -> has_value p (Step o a b) v.

Fixpoint written (e : expression) : list Q :=
  match e with Number x => [x] | Step _ a b => written a ++ written b end.

(* A solution writes the given numbers in any order: each once, or with UseAny at most once. *)
Definition solves (p : puzzle) (e : expression) : Prop :=
  exists unused v,
    Permutation (written e ++ unused) (numbers p) /\ (use p = UseAll -> unused = []) /\
    has_value p e v /\ v == target p.

(** * 2. A checker, and the proof that it is sound *)

(* Otherwise these tactics leave files in the working folder. *)
Unset Lia Cache. Unset Nia Cache. Unset Nra Cache.

(** ** Sets of values *)

Module Values := MSetRBT.Make Q_as_OT.

Definition set_of (vs : list Q) : Values.t :=
  fold_right (fun v => Values.add (Qred v)) Values.empty vs.

Definition listed (v : Q) (vs : list Q) : Prop := exists w, In w vs /\ v == w.
Definition none_in (s : Values.t) (vs : list Q) : bool :=
  forallb (fun v => negb (Values.mem v s)) vs.

Lemma in_set_of v vs : Values.In v (set_of vs) <-> listed v vs.
Proof.
  unfold listed. rewrite <- Exists_exists. induction vs as [|w vs IH]; cbn [set_of fold_right].
  - rewrite Exists_nil. split; [apply Values.empty_spec | easy].
  - now rewrite Values.add_spec, Exists_cons, Qred_correct, <- IH.
Qed.

Lemma in_elements v s : Values.In v s -> listed v (Values.elements s).
Proof. rewrite <- Values.elements_spec1, InA_alt. intros (w & ? & ?). now exists w. Qed.

Lemma none_in_sound s vs v : none_in s vs = true -> listed v vs -> ~ Values.In v s.
Proof.
  unfold none_in. rewrite forallb_forall. intros H (w & Hw & ->).
  rewrite <- Values.mem_spec. apply H in Hw. now destruct (Values.mem w s).
Qed.

Lemma listed_here v w vs : v == w -> listed v (w :: vs).
Proof. exists w. cbn. auto. Qed.

Lemma listed_later v w vs : listed v vs -> listed v (w :: vs).
Proof. intros (u & ? & ?). exists u. cbn. auto. Qed.

Lemma listed_app v us vs : listed v us \/ listed v vs -> listed v (us ++ vs).
Proof. intros [(w & ? & ?) | (w & ? & ?)]; exists w; rewrite in_app_iff; auto. Qed.

Lemma listed_flat_map {A} (f : A -> list Q) a l v :
  In a l -> listed v (f a) -> listed v (flat_map f l).
Proof. intros ? (w & ? & ?). exists w. rewrite in_flat_map. eauto. Qed.

Lemma listed_filter f v vs :
  (forall w, v == w -> f w = true) -> listed v vs -> listed v (filter f vs).
Proof. intros ? (w & ? & ?). exists w. rewrite filter_In. auto. Qed.

(** ** Parts: some of the given numbers, in rising order *)

Definition part := list Q.

Fixpoint same_part (a b : part) : bool :=
  match a, b with
  | [], [] => true
  | x :: a, y :: b =>
      if (Qnum x =? Qnum y)%Z && (Qden x =? Qden y)%positive then same_part a b else false
  | _, _ => false
  end.

Lemma same_part_equal a : forall b, same_part a b = true -> a = b.
Proof.
  induction a as [|[n d] a IH]; intros [|[m e] b]; cbn; try easy.
  destruct (Z.eqb_spec n m), (Pos.eqb_spec d e); try easy. intros ->%IH. congruence.
Qed.

Fixpoint insert (x : Q) (h : part) : part :=
  match h with
  | [] => [x]
  | y :: rest => if Qle_bool x y then x :: h else y :: insert x rest
  end.
Definition sorted (xs : list Q) : part := fold_right insert [] xs.

Lemma sorted_permutes xs : Permutation xs (sorted xs).
Proof.
  induction xs as [|x xs IH]; cbn; [easy|]. fold (sorted xs). rewrite IH at 1. clear IH.
  induction (sorted xs) as [|y h IH]; cbn; [easy|].
  destruct (Qle_bool x y); [easy|]. now rewrite perm_swap, IH.
Qed.

(* Equal numbers would give some deals twice. *)
Definition add_deal (new : part * part) (known : list (part * part)) : list (part * part) :=
  let repeats '(a, b) := if same_part a (fst new) then same_part b (snd new) else false in
  if existsb repeats known then known else new :: known.

Lemma in_add_deals d ds : In d ds -> In d (fold_right add_deal [] ds).
Proof.
  induction ds as [|[a b] ds IH]; [easy|]. cbn [fold_right]. unfold add_deal at 1.
  destruct (existsb _ _) eqn:E; intros [<- | I]; cbn; auto.
  apply existsb_exists in E as ([a' b'] & I & E). cbn in E.
  destruct (same_part a' a) eqn:A; [|easy]. apply same_part_equal in A, E. now subst.
Qed.

(* Every way to deal a part into two heaps. *)
Fixpoint deals (h : part) : list (part * part) :=
  match h with
  | [] => [([], [])]
  | x :: rest =>
      fold_right add_deal [] (flat_map (fun '(a, b) => [(x :: a, b); (a, x :: b)]) (deals rest))
  end.

Lemma take_out (x : Q) l r h : Permutation (l ++ r) (x :: h) -> In x l ->
  exists l', Permutation l (x :: l') /\ Permutation (l' ++ r) h.
Proof.
  intros P (l1 & l2 & ->)%in_split. exists (l1 ++ l2).
  rewrite <- Permutation_middle in *. split; [easy | exact (Permutation_cons_inv P)].
Qed.

Lemma deals_complete h : forall l r, Permutation (l ++ r) h ->
  exists a b, In (a, b) (deals h) /\ Permutation l a /\ Permutation r b.
Proof.
  induction h as [|x h IH]; intros l r P; cbn [deals].
  - apply Permutation_sym, Permutation_nil, app_eq_nil in P as [-> ->]. exists [], []. cbn. auto.
  - assert (In x (l ++ r)) as [I|I]%in_app_or by (rewrite P; now left).
    + destruct (take_out _ _ _ _ P I) as (l' & Pl & (a & b & ? & Pa & ?)%IH).
      exists (x :: a), b. split; [|now rewrite Pl, Pa].
      apply in_add_deals, in_flat_map. exists (a, b). cbn. auto.
    + rewrite Permutation_app_comm in P. destruct (take_out _ _ _ _ P I) as (r' & Pr & P').
      rewrite Permutation_app_comm in P'. apply IH in P' as (a & b & ? & ? & Pb).
      exists a, (x :: b). split; [|now rewrite Pr, Pb].
      apply in_add_deals, in_flat_map. exists (a, b). cbn. auto.
Qed.

(* The sides of a last step. Steps are tried both ways round, so the first number may go left. *)
Definition splits (h : part) : list (part * part) :=
  match h with
  | [] => []
  | x :: rest =>
      flat_map (fun '(a, b) => match b with [] => [] | _ => [(x :: a, b)] end) (deals rest)
  end.

Lemma splits_complete x h l r : Permutation (l ++ r) (x :: h) -> In x l ->
  (0 < length r)%nat ->
  exists a b, In (a, b) (splits (x :: h)) /\ Permutation l a /\ Permutation r b.
Proof.
  intros P I N.
  destruct (take_out _ _ _ _ P I) as (l' & Pl & (a & b & ? & Pa & Pb)%deals_complete).
  exists (x :: a), b. split; [|now rewrite Pl, Pa].
  apply in_flat_map. exists (a, b). split; [easy|].
  destruct b; [now rewrite Pb in N | now left].
Qed.

(* The values known for some parts. *)
Definition shelf := list (part * Values.t).

Fixpoint look_up (h : part) (known : shelf) : option Values.t :=
  match known with
  | [] => None
  | (a, s) :: rest => if same_part h a then Some s else look_up h rest
  end.

(* `Makes` has Coq work out every value of a part, and keep the set. `Avoids` claims that a part
   makes none of some values, which are in rows because Coq cannot read a very long list. *)
Inductive claim := Makes (h : part) | Avoids (h : part) (rows : list (list Q)).

Section Checker.
Variable p : puzzle.

(** ** One step, forwards and backwards *)

Definition is_whole (v : Q) : bool := (Qnum v mod Zpos (Qden v) =? 0)%Z.
Definition is_allowed (v : Q) : bool :=
  match steps p with
  | Rational => true
  | Integer => is_whole v
  | Nonnegative => (0 <=? Qnum v)%Z && is_whole v
  | Positive => (0 <? Qnum v)%Z && is_whole v
  end.

Lemma is_allowed_complete v w : allowed (steps p) v -> v == w -> is_allowed w = true.
Proof.
  intros A E. assert (W : whole v -> is_whole w = true).
  { intros [n N]. rewrite E in N. unfold Qeq in N. cbn in N. rewrite Z.mul_1_r in N.
    apply Z.eqb_eq. rewrite N. now apply Z.mod_mul. }
  unfold is_allowed. destruct (steps p); cbn in A; auto; destruct A as [A B];
    rewrite (W A); rewrite E in B; unfold Qle, Qlt in B; cbn in B; lia.
Qed.

(* An allowed step between x and y, in either order, gives v. *)
Definition gives (x y v : Q) : Prop :=
  exists o, In o (ops p) /\ allowed (steps p) v /\
            (result o x y = Some v \/ result o y x = Some v).

Lemma gives_swap x y v : gives x y v -> gives y x v.
Proof. intros (o & H). exists o. tauto. Qed.

Definition quotient (x y : Q) : list Q := if Qeq_bool y 0 then [] else [x / y].
Definition outcomes (x y : Q) (o : operator) : list Q :=
  match o with
  | Add => [x + y]
  | Sub => [x - y; y - x]
  | Mul => [x * y]
  | Div => quotient x y ++ quotient y x
  end.

(* What the other operand must be, if a step with x is to give v. *)
Definition needs (x v : Q) (o : operator) : list Q :=
  match o with
  | Add => [v - x]
  | Sub => [x - v; v + x]
  | Mul => quotient v x
  | Div => if Qeq_bool x 0 then [] else v * x :: quotient x v
  end.

Definition across (f : Q -> Q -> operator -> list Q) (s t : Values.t) : list Q :=
  let ys := Values.elements t in
  flat_map (fun x => flat_map (fun y => flat_map (f x y) (ops p)) ys) (Values.elements s).

Definition forwards (s t : Values.t) : list Q := filter is_allowed (across outcomes s t).

(* 0*y and 0/y are 0 for endlessly many y, so no list holds what they need. *)
Definition hides (s vs : Values.t) : bool :=
  existsb (fun o => match o with Mul | Div => true | _ => false end) (ops p)
  && Values.mem 0 s && Values.mem 0 vs.

Lemma in_across f s t x y o v : Values.In x s -> Values.In y t -> In o (ops p) ->
  (forall x' y', x == x' -> y == y' -> listed v (f x' y' o)) -> listed v (across f s t).
Proof.
  intros (x' & ? & ?)%in_elements (y' & ? & ?)%in_elements ? ?.
  unfold across. eauto using listed_flat_map.
Qed.

Lemma result_equation o x y v : result o x y = Some v ->
  match o with
  | Add => v == x + y
  | Sub => v == x - y
  | Mul => v == x * y
  | Div => ~ y == 0 /\ v * y == x
  end.
Proof.
  destruct o; cbn; try now intros [= <-].
  destruct (Qeq_bool y 0) eqn:Z; intros [= <-]. apply Qeq_bool_neq in Z. split; [easy | now field].
Qed.

Lemma in_quotient x y v : ~ y == 0 -> v * y == x -> listed v (quotient x y).
Proof.
  intros N E. unfold quotient. destruct (Qeq_bool y 0) eqn:Z; [now apply Qeq_bool_eq in Z|].
  apply listed_here. rewrite <- E. now field.
Qed.

Lemma forwards_complete s t x y v :
  Values.In x s -> Values.In y t -> gives x y v -> listed v (forwards s t).
Proof.
  intros X Y (o & O & A & R). apply listed_filter; [eauto using is_allowed_complete|].
  apply (in_across _ _ _ x y o); trivial. intros x' y' Ex Ey.
  destruct R as [R%result_equation | R%result_equation], o; cbn; rewrite Ex, Ey in R.
  all: try (apply listed_here; lra).
  - apply listed_app. left. now apply in_quotient.
  - apply listed_later, listed_here, R.
  - apply listed_app. right. now apply in_quotient.
Qed.

Lemma backwards_complete s vs x y v :
  hides s vs = false -> Values.In x s -> Values.In v vs -> gives x y v ->
  listed y (across needs s vs).
Proof.
  intros H X V (o & O & _ & R). apply (in_across _ _ _ x v o); trivial. intros x' v' Ex Ev.
  assert (N : o = Mul \/ o = Div -> ~ (x' == 0 /\ v' == 0)).
  { intros M [Zx Zv]. rewrite Ex, Zx in X. rewrite Ev, Zv in V.
    apply Values.mem_spec in X, V. unfold hides in H. rewrite X, V, !andb_true_r in H.
    apply not_true_iff_false in H. apply H, existsb_exists. exists o. now destruct M as [-> | ->]. }
  destruct o; cbn; destruct R as [R%result_equation | R%result_equation]; rewrite Ex, Ev in R.
  1-3: apply listed_here; lra.
  1: apply listed_later, listed_here; lra.
  1-2: specialize (N (or_introl eq_refl)); apply in_quotient; nra.
  all: specialize (N (or_intror eq_refl)); destruct R as [D R].
  all: destruct (Qeq_bool x' 0) eqn:Z; [apply Qeq_bool_eq in Z; nra | apply Qeq_bool_neq in Z].
  - apply listed_later, in_quotient; nra.
  - apply listed_here. lra.
Qed.

(** ** What a part makes *)

Definition makes (h : part) (v : Q) : Prop :=
  exists e, Permutation (written e) h /\ has_value p e v.

Lemma written_some e : (0 < length (written e))%nat.
Proof. induction e; cbn; rewrite ?app_length; lia. Qed.

Lemma makes_some h v : makes h v -> (0 < length h)%nat.
Proof. intros (e & <-%Permutation_length & _). apply written_some. Qed.

(* A value is a given number, or comes by a step from two smaller parts. *)
Lemma makes_cases h v : makes h v ->
  h = [v] \/
  exists a b x y, In (a, b) (splits h) /\ (length a + length b = length h)%nat /\
                  makes a x /\ makes b y /\ gives x y v.
Proof.
  intros (e & P & V). destruct V as [x | o l r x y w L R S O A]; cbn in P.
  { left. now apply Permutation_length_1_inv. }
  right. pose proof (written_some l) as Nl. pose proof (written_some r) as Nr.
  pose proof (Permutation_length P) as E. rewrite app_length in E.
  destruct h as [|z h]; [cbn in E; lia|].
  assert (In z (written l ++ written r)) as [I|I]%in_app_or by (rewrite P; now left).
  - destruct (splits_complete _ _ _ _ P I Nr) as (a & b & ? & Pa & Pb).
    exists a, b, x, y. rewrite <- (Permutation_length Pa), <- (Permutation_length Pb).
    repeat split; trivial; eexists; eauto.
  - rewrite Permutation_app_comm in P. rewrite Nat.add_comm in E.
    destruct (splits_complete _ _ _ _ P I Nl) as (a & b & ? & Pa & Pb).
    exists a, b, y, x. rewrite <- (Permutation_length Pa), <- (Permutation_length Pb).
    repeat split; trivial; eexists; eauto.
Qed.

Lemma makes_one x v : makes [x] v -> Values.In v (set_of [x]).
Proof.
  intros [[= ->] | (a & b & _ & _ & [] & _)]%makes_cases. now apply in_set_of, listed_here.
Qed.

(* Every value of a part. Here and below, `depth` need only be its count of numbers. *)
Fixpoint table (depth : nat) (made : shelf) (h : part) : Values.t :=
  match look_up h made, h, depth with
  | Some s, _, _ => s
  | None, [x], _ => set_of [x]
  | None, _, O => Values.empty
  | None, _, S d =>
      set_of (flat_map (fun '(a, b) => forwards (table d made a) (table d made b)) (splits h))
  end.

Definition holds_all (made : shelf) : Prop :=
  forall h s v, look_up h made = Some s -> makes h v -> Values.In v s.

Lemma table_complete made : holds_all made ->
  forall depth h v, (length h <= depth)%nat -> makes h v -> Values.In v (table depth made h).
Proof.
  intros M. induction depth as [|d IH]; intros h v D V; [apply makes_some in V; lia|].
  cbn [table]. destruct (look_up h made) eqn:K; [eauto|].
  destruct h as [|z [|z' h]]; [now apply makes_some in V | now apply makes_one |].
  apply makes_cases in V as [[=] | (a & b & x & y & I & E & X & Y & G)].
  pose proof (makes_some _ _ X). pose proof (makes_some _ _ Y).
  apply in_set_of, (listed_flat_map _ _ _ _ I), (forwards_complete _ _ x y); trivial.
  all: apply IH; [lia | easy].
Qed.

(** ** What a part avoids *)

(* The checker may choose as it likes in these two: they bear on its speed alone. *)
Definition is_simpler (made : shelf) (a b : part) : bool :=
  match look_up a made, look_up b made with
  | Some s, Some t => Values.cardinal s <=? Values.cardinal t
  | Some _, None => true
  | None, Some _ => false
  | None, None => length a <=? length b
  end%nat.

Definition makes_fewer (made : shelf) (h : part) (vs : Values.t) : bool :=
  match look_up h made with
  | Some s => (Values.cardinal s <? Values.cardinal vs)%nat
  | None => false
  end.

(* The values that a part of several numbers is not yet known to avoid. *)
Definition in_doubt (avoided : shelf) (h : part) (vs : list Q) : Values.t :=
  let known := match look_up h avoided with Some s => s | None => Values.empty end in
  set_of (filter (fun v => negb (Values.mem v known)) (filter is_allowed vs)).

(* True only if the part makes none of the values. *)
Fixpoint avoids (depth : nat) (made avoided : shelf) (h : part) (vs : list Q) : bool :=
  match look_up h made, h, depth with
  | Some s, _, _ => none_in s vs
  | None, [x], _ => none_in (set_of [x]) vs
  | None, _, O => true  (* An empty part makes nothing. *)
  | None, _, S d =>
      let doubts := in_doubt avoided h vs in
      let test a b :=
        let s := table d made a in
        if hides s doubts || makes_fewer made b doubts
        then none_in doubts (forwards s (table d made b))
        else avoids d made avoided b (across needs s doubts) in
      if Values.is_empty doubts then true
      else forallb (fun '(a, b) => if is_simpler made a b then test a b else test b a) (splits h)
  end.

Definition holds_none (avoided : shelf) : Prop :=
  forall h s v, look_up h avoided = Some s -> makes h v -> ~ Values.In v s.

Lemma still_in_doubt avoided h vs v : holds_none avoided ->
  makes h v -> allowed (steps p) v -> listed v vs -> Values.In v (in_doubt avoided h vs).
Proof.
  intros N V A L. apply in_set_of, listed_filter.
  2: apply listed_filter; [intro; now apply is_allowed_complete | easy].
  intros w E. apply negb_true_iff, not_true_iff_false. rewrite Values.mem_spec, <- E.
  destruct (look_up h avoided) eqn:K; [eauto | apply Values.empty_spec].
Qed.

Lemma avoids_sound made avoided : holds_all made -> holds_none avoided ->
  forall depth h vs v, (length h <= depth)%nat ->
  avoids depth made avoided h vs = true -> makes h v -> ~ listed v vs.
Proof.
  intros M N. induction depth as [|d IH]; intros h vs v D T V L; [apply makes_some in V; lia|].
  cbn [avoids] in T. destruct (look_up h made) eqn:K; [eapply none_in_sound; eauto|].
  destruct h as [|z [|z' h]];
    [now apply makes_some in V | eapply none_in_sound; eauto using makes_one |].
  destruct (makes_cases _ _ V) as [[=] | (a & b & x & y & I & E & X & Y & G)].
  pose proof (makes_some _ _ X). pose proof (makes_some _ _ Y).
  set (doubts := in_doubt _ _ _) in T.
  assert (W : Values.In v doubts) by (destruct G as (_ & _ & ? & _); now apply still_in_doubt).
  destruct (Values.is_empty doubts) eqn:Z; [apply Values.is_empty_spec in Z; exact (Z v W)|].
  rewrite forallb_forall in T. apply T in I. clear T. pose proof (gives_swap _ _ _ G).
  assert (Values.In x (table d made a)) by (apply table_complete; trivial; lia).
  assert (Values.In y (table d made b)) by (apply table_complete; trivial; lia).
  (* Whichever side is taken as known, the test goes forwards or backwards. *)
  destruct (is_simpler made a b), (_ || _) eqn:F in I.
  1, 3: apply (none_in_sound _ _ v I); eauto using forwards_complete.
  all: apply orb_false_elim in F as [F _].
  - apply (IH _ _ y) in I; [eauto using backwards_complete | lia | easy].
  - apply (IH _ _ x) in I; [eauto using backwards_complete | lia | easy].
Qed.

(** ** The whole puzzle *)

Definition hands : list part :=
  let h := sorted (numbers p) in
  match use p with UseAll => [h] | UseAny => map fst (deals h) end.

(* Each claim may lean on those before it. The target comes last. *)
Fixpoint check (made avoided : shelf) (claims : list claim) : bool :=
  match claims with
  | [] => forallb (fun h => avoids (length h) made avoided h [target p]) hands
  | Makes h :: rest => check ((h, table (length h) made h) :: made) avoided rest
  | Avoids h rows :: rest =>
      let vs := concat rows in
      if avoids (length h) made avoided h vs then check made ((h, set_of vs) :: avoided) rest
      else false
  end.

Lemma solution_has_hand e : solves p e -> exists h v, In h hands /\ makes h v /\ v == target p.
Proof.
  intros (unused & v & P & U & V & T). rewrite (sorted_permutes (numbers p)) in P.
  unfold hands, makes. destruct (use p).
  - rewrite U, app_nil_r in P by easy. exists (sorted (numbers p)), v. cbn [In]. eauto 6.
  - apply deals_complete in P as (a & b & I%(in_map fst) & ? & _). exists a, v. eauto 6.
Qed.

Lemma check_sound e claims : forall made avoided, holds_all made -> holds_none avoided ->
  check made avoided claims = true -> ~ solves p e.
Proof.
  induction claims as [|[h | h rows] rest IH]; intros made avoided M N T; cbn [check] in T.
  - intros (h & v & I & V & E)%solution_has_hand. rewrite forallb_forall in T.
    apply (avoids_sound _ _ M N _ h _ v (le_n _) (T h I) V), listed_here, E.
  - apply IH in T; trivial. intros a s v. cbn [look_up].
    destruct (same_part a h) eqn:E; [apply same_part_equal in E as -> | apply M].
    intros [= <-]. now apply table_complete.
  - destruct (avoids _ _ _ _ _) eqn:A; [|easy]. apply IH in T; trivial.
    intros a s v. cbn [look_up].
    destruct (same_part a h) eqn:E; [apply same_part_equal in E as -> | apply N].
    intros [= <-] V. rewrite in_set_of. exact (avoids_sound _ _ M N _ h _ v (le_n _) A V).
Qed.

End Checker.

Theorem checker_sound p claims : check p [] [] claims = true -> ~ exists e, solves p e.
Proof. intros T [e S]. now apply (check_sound p e claims [] []). Qed.

(** * 3. This puzzle *)
