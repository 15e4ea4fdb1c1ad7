import java.util.*;

public class KPiles {
    static Map<List<Integer>, Boolean> memo = new HashMap<>();

    static boolean wins(List<Integer> piles) {
        if (memo.containsKey(piles)) return memo.get(piles);
        boolean result = Collections.max(piles) == 0;
        for (int i = 0; i < piles.size(); i++)
            for (int left = 0; left < piles.get(i) && !result; left++) {
                List<Integer> after = new ArrayList<>(piles);
                after.set(i, left);
                result = !wins(after);
            }
        memo.put(piles, result);
        return result;
    }

    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        List<Integer> piles = new ArrayList<>();
        while (in.hasNextInt()) piles.add(in.nextInt());
        System.out.println(wins(piles) ? "winning" : "losing");
    }
}
